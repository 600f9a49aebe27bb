"""The curl command."""
