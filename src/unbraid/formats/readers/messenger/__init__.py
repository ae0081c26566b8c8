"""Messenger and Instagram, from Meta's downloads."""
