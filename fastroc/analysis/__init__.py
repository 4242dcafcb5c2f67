"""One file per question. Each maps a function over a summary's blocks and combines the parts."""
