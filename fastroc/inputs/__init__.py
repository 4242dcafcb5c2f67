"""Anything a user has, as checked batches of plain arrays."""
