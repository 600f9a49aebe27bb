"""Shell arithmetic, compiled to Python code objects."""
