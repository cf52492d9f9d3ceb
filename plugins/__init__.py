"""The built-in plugins. Each is registered through the `tunegate` entry-point group, as a third party's is."""
