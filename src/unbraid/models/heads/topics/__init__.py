"""Where the subject changes."""
