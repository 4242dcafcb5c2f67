"""Keys of slices and clusters: their types, their numbering and their names."""
