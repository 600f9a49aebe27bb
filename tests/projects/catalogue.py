"""The projects, at exact versions, with all that they need in order to be built and tested."""

from dataclasses import dataclass

SETUPTOOLS = ("setuptools==84.2.1",)
FLIT = ("flit_core==3.12.0", "flit_core==4.2.0")
HATCHLING = (
    "editables==0.6",
    "hatchling==1.33.0",
    "pathspec==1.1.1",
    "tomlkit==0.15.3",
    "trove-classifiers==2026.9.21.13",
)


@dataclass(frozen=True)
class Project:
    version: str
    backend: tuple[str, ...]
    """The wheels that its build needs."""
    needs: tuple[str, ...] = ()
    """What its tests import, to be built from source."""


MEASURED = {
    "markdown": Project("3.11.3", (*SETUPTOOLS, "cython==3.3.2"), ("pyyaml==6.0.3",)),
    "mistune": Project("3.4.0", SETUPTOOLS),
    "parsy": Project("2.2", SETUPTOOLS),
    "pyflakes": Project("4.1.0", SETUPTOOLS),
    "sqlparse": Project("0.6.1", HATCHLING),
}
# Faults were looked for with these, so their results say less about other projects.
PRACTICE = {
    "boltons": Project("26.2.0", FLIT),
    "click": Project("8.5.1", FLIT),
    "more-itertools": Project("11.2.1", FLIT),
    "toolz": Project("1.2.0", (*SETUPTOOLS, "setuptools-git-versioning==3.2.0")),
}
