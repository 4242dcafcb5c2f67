"""Compiling kernels, and the operations that numba lacks."""
