"""rg: recursive search that honours ignore files."""
