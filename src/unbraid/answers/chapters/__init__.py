"""A meeting, or a long thread, as a list of chapters."""
