"""A second opinion from a language model that the user names."""
