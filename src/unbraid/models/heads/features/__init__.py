"""What the shipped heads know about messages and pairs of messages."""
