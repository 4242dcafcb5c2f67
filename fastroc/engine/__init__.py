"""Figures for every model and slice, from rows on any executor."""
