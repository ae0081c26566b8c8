"""The networks of the shipped heads, in PyTorch."""
