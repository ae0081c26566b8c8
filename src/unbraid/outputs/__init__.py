"""The forms that an analysis is written in."""
