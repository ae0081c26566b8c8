"""Each kind of benchmark: a `Request` in, tables out, with the trivial rules and the published figures."""
