"""Meta-learning: a dataset's properties predict the error and training time of a model fitted to it."""
