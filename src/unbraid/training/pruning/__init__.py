"""Fitting the pruned MiniLM of `encoders/pruned.py`."""
