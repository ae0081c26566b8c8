"""Threads as passages of bounded size, for a search index."""
