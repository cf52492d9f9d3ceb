"""Real text around a model that knows only plain sentences."""
