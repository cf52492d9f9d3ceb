"""A regular package, or the `tests` that pymfe installs would take its name."""
