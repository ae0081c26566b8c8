"""Requests for help, and what became of them."""
