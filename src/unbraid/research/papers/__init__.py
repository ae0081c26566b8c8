"""The two published methods. Needs the train extra."""
