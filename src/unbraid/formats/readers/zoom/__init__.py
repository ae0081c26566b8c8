"""What Zoom saves beside a meeting."""
