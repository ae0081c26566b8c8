"""Following a chat as it is written."""
