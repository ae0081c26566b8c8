"""Everything that can be named as a model."""
