"""What a summary gives besides single figures: curves, thresholds and tables."""
