"""From a figure and its variance to intervals, tests and power."""
