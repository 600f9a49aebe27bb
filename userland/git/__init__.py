"""Git, on a real `.git` directory in a task's namespace."""
