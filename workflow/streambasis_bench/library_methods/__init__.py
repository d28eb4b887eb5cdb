"""How the library's own estimators enter the suite, declared as baselines are."""
