"""The public functions and `Roc`: arguments in, results out."""
