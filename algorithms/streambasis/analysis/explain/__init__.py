"""Say what was found: markers, typical rows, what to beware of, and the report."""
