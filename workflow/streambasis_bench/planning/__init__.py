"""From the settings to the jobs of one scale. Planning reads files, and writes none."""
