"""For plugin authors: a package to start from, and conformance checks."""
