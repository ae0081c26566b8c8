"""Ma, Zhang and Zhao (2022), "Structural Characterization for Dialogue Disentanglement".

Tensor shapes use the paper's letters: B messages to decide, C candidates for each, L tokens in a pair, D the
encoder's width and Dr the Syn-LSTM's. Candidate j of a message is the one j places before it, so candidate 0
is the message itself. docs/research/structural-paper.md lists where this differs from the authors' code.
"""
