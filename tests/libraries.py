"""Pure-Python libraries that are installed on this machine, as files to give to the sandbox's Python."""

from importlib import metadata
from pathlib import Path

PYTEST = ("pytest", "pluggy", "iniconfig", "packaging", "Pygments")


def library_files(*names: str) -> dict[str, bytes]:
    return {
        file.as_posix(): Path(file.locate()).read_bytes()
        for name in names
        for file in metadata.files(name) or ()
        if file.suffix not in (".pyc", ".so") and file.parts[0] != ".."
    }
