"""Source Control: a repository's changes, branches and history, and the comparison of one file."""
