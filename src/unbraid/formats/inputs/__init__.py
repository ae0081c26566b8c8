"""Opening files, folders and archives, and merging what they hold."""
