"""File servers that a namespace can bind."""
