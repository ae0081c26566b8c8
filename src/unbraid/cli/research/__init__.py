"""The commands for training, scoring and studying models."""
