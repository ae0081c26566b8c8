"""How a message answers its parent, and the tree of a single conversation."""
