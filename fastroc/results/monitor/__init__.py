"""Figures over time, and alerts where a slice has become worse than it was."""
