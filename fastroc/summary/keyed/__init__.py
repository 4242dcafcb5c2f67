"""Summaries with keys: the mass of each class at each score, for each slice."""
