"""How the two papers' methods enter the suite, declared as baselines are."""
