"""Which files a path, folder, glob or URI stands for."""
