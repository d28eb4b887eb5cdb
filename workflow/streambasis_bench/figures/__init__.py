"""The figures. Each function takes the stored evidence and returns a figure and its numbers."""
