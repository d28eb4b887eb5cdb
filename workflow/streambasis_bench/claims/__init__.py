"""The papers' claims and our solvers' optimality, each measured and judged."""
