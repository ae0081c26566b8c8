"""The training loop and the recipes. Needs the train extra."""
