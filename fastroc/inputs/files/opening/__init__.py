"""A file's bytes, from behind a pipe, a compressor or an archive."""
