"""The `tunegate` command. Its modules import what is slow only inside a command, to keep `--help` quick."""
