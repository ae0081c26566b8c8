"""Whether the threads are of use: for search, and for finding the questions that nobody answered."""
