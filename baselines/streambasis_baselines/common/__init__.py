"""What several baselines share. No method is looked for here."""
