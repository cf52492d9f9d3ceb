"""Quality estimation and system selection."""
