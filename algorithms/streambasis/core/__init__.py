"""What the methods share: input checks, streams, labelling, the spectral step and storage."""
