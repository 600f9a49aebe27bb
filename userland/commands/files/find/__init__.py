"""find: search trees for files. The expression is compiled to closures before the walk starts."""
