"""Turns shell source into a syntax tree, and back."""
