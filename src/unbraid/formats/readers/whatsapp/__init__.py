"""WhatsApp's exports."""
