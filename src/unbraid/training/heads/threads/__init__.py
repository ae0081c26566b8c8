"""Training the linker for tangled chat."""
