"""Asking translators."""
