"""Evaluation, studies and the two papers. Only the command line imports it."""
