"""What the linker and the parser share in training."""
