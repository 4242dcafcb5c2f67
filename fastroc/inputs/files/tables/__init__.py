"""Folders with a log that says which of their files hold live rows."""
