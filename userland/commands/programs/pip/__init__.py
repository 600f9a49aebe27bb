"""The pip command."""
