"""What a sentence encoder is, fetching one, and running one."""
