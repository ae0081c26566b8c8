"""One module a corpus. Each has `load(data, split)`, its `SPLITS` and a `CREDIT` for its makers."""
