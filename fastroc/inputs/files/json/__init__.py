"""JSON Lines, and JSON arrays of records."""
