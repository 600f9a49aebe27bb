"""The pet: a small dog over the grid, whose pose follows the agent."""
