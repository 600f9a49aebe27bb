"""The Runtime panel: what the kernel is doing now."""
