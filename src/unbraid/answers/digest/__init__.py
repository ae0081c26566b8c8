"""What happened in a chat lately, on one page."""
