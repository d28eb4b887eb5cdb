"""OLRSC, and the parts of it that ORPCA shares."""
