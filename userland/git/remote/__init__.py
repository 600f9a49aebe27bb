"""Other repositories: reaching them, and the commands that exchange history with them."""
