"""Finds, resolves, builds and installs Python packages. A package's own code runs only in the sandbox."""
