"""Online convex matrix factorization, and the parts of it that online MF shares."""
