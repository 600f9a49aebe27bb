"""Runs a corpus of scripts whose answers were recorded from Bash and the GNU tools."""
