"""Words, mentions, and one file for each language."""
