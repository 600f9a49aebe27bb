"""The typed protocol, and the wiring of a running system."""
