"""The suite's settings: settings.yaml with the user's changes, checked and typed."""
