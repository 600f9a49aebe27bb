from tests.terminal import seat

__all__ = ["seat"]
