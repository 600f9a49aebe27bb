"""Inodes and their contents, in memory or in SQLite, with checkpoints."""
