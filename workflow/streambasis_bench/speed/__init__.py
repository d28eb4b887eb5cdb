"""The speed benchmark: `python -m streambasis_bench.speed`."""
