"""From rows to summaries with keys, and from summaries to the findings that rows would give."""
