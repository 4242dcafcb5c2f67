"""Kernels for sums, variances and resamples."""
