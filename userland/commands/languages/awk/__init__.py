"""awk, with gawk's extensions: a program is parsed, compiled to Python `ast` nodes, and run on blocks."""
