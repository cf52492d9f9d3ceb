"""Predictors for systems whose quality moves from step to step."""
