"""Adding an export: compare it, place what is new, decide what changed, and bring the rest up to date."""
