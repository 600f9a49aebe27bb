"""Time zones, and dates written and read as the GNU tools do."""
