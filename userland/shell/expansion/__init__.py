"""Word expansion, compiled to closures."""
