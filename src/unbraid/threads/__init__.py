"""Which message answers which: features, prediction and decoding."""
