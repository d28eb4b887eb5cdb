"""The benchmark suite and the command line."""
