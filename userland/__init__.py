"""The shell, the commands, and the code that they share."""
