"""Where packages come from unless the user says otherwise: wherever pip, npm and Pyodide themselves look."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

GENERATED = "addresses.json"
"""The site's build puts it beside this module."""


@dataclass(frozen=True, slots=True)
class Addresses:
    """None ends with a slash. One that is not known is empty."""

    index: str = ""
    files: str = ""
    """The origin that the index links to."""
    pyodide: str = ""
    npm: str = ""


@cache
def defaults() -> Addresses:
    generated = files(__package__).joinpath(GENERATED)
    return Addresses(**json.loads(generated.read_bytes())) if generated.is_file() else from_pip()


def from_pip() -> Addresses:
    """What is built into this computer's pip, whatever mirror that is set to use."""
    try:
        from pip._internal.models.index import PyPI
    except ImportError:
        return Addresses()
    return Addresses(PyPI.simple_url.rstrip("/"), f"https://{PyPI.file_storage_domain}")
