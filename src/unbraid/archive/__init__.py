"""A lasting store of analysed chat, which grows by imports and can be searched."""
