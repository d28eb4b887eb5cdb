"""From a declared method to one record per run."""
