"""Cuts a stream into windows, has them decided anywhere, and joins the results."""
