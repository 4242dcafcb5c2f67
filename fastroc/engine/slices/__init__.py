"""Every figure for every slice. `docs/architecture.md` follows a call through these files."""
