"""Discord's exports."""
