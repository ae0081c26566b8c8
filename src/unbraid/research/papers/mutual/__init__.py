"""Xu, Gao, Jiang and Li (2024), "Unsupervised Mutual Learning of Dialogue Discourse Parsing and Topic
Segmentation", and a stronger label-free recipe built on its idea. See docs/research/mutual-paper.md.

The decoders and the `random-matrix` model need only NumPy; the rest needs the train extra.
"""
