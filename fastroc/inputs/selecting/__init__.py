"""Steps on rows before they are checked: keep some, make keys, and join a second table."""
