"""The recipe `mutual-plus`: a parser and a segmenter that teach each other, without labels."""
