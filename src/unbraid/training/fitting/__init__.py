"""The training loop, with its runs, checkpoints and optimiser."""
