"""Tuning the thread head to one community, from the links that its own export records."""
