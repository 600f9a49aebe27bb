"""These commands are compared with the real ones on twin trees of files."""

from tests.userland.twins import twins  # noqa: F401
