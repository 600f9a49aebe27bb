"""ls: list the contents of directories."""
