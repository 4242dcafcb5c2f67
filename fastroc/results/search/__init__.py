"""The search for slices: its rounds, and its result."""
