"""From scored runs to tables."""
