"""The positive and negative mass at each distinct score: build, merge, spill, sketch, save."""
