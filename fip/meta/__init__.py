"""Carneiro et al.: a table's meta-features predict the error and the training time of the next model."""
