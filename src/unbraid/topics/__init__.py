"""Where the subject changes, and what to call each part."""
