"""grep, and the scanning, printing and walking that rg shares with it."""
