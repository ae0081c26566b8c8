"""Training the topic segmenter."""
