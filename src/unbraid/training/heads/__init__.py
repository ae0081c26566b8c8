"""The recipe of the shipped models, and each head's examples and loss."""
