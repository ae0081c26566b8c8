"""How a message answers its parent."""
