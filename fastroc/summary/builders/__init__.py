"""Ways to make a summary from rows."""
