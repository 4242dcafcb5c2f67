"""From a column of labels to the rows that are positive."""
