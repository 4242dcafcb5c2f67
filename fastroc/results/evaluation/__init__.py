"""The table of models, slices and figures, and the questions that are put to it."""
