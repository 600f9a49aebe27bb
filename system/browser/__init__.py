"""The kernel worker's Python side: what the browser supplies in place of an operating system."""
