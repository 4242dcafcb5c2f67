"""Plots and the report, drawn from plain results."""
