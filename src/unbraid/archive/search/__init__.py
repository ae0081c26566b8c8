"""Finding conversations by their words and their meaning."""
