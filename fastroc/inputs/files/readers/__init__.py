"""One reader for each format but CSV."""
