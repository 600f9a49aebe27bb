"""patch: apply differences to files."""
