"""The shipped models: a small head for each task, over features that they share."""
