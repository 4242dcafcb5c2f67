"""Figures that are read from one place on the curve."""
