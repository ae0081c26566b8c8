"""The paper's experiments, behind `unbraid study mutual-...`."""
