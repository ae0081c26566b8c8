"""Annotated corpora, their metrics and the scoring of any model on them."""
