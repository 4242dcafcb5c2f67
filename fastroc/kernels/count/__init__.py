"""Kernels that check rows and count their pairs."""
