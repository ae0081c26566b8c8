"""The metrics of the three tasks, in percent, under the conventions of their official scorers."""
