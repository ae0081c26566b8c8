"""Which message answers which."""
