"""The coding agent: its loop, providers, tools and conversations."""
