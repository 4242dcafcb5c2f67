"""From the columns of a search to a shortlist of suspect slices, and their exact findings."""
