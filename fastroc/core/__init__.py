"""What every layer shares: errors, options, and small helpers for Arrow, files and display."""
