"""Kernels that order, deal and number rows."""
