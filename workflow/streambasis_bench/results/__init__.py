"""From records to runs.csv, and what the claims, tables and figures read."""
