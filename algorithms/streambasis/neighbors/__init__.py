"""NeighborCut: sample a stream, link each row to its nearest, and cut that graph."""
