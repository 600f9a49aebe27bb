"""What a project's source says about how to build it."""

import tomllib
from dataclasses import dataclass
from typing import Any

from kernel.task import Task
from userland.packages.errors import PackageError

_LEGACY = {"requires": ["setuptools>=70.1"], "build-backend": "setuptools.build_meta:__legacy__"}


@dataclass(frozen=True, slots=True)
class BuildSystem:
    requires: list[str]
    backend: str
    backend_path: list[str]


async def read_pyproject(task: Task, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads((await task.fs.read_file(path)).decode("utf-8-sig"))
    except ValueError as failure:
        raise PackageError(f"{path} is not valid TOML: {failure}") from None


async def build_system(task: Task, directory: str, title: str) -> BuildSystem:
    path, names = f"{directory}/pyproject.toml", await task.fs.list(directory)
    if "pyproject.toml" not in names and "setup.py" not in names:
        raise PackageError(f"{title} is not installable: neither 'setup.py' nor 'pyproject.toml' found")
    table = (await read_pyproject(task, path) if "pyproject.toml" in names else {}).get("build-system", {})
    match {"backend-path": [], **_LEGACY, **table} if isinstance(table, dict) else None:
        case {"requires": list(requires), "build-backend": str(backend), "backend-path": list(paths)}:
            if all(isinstance(text, str) for text in (*requires, *paths)):
                implied = [] if "build-backend" in table else ["setuptools"]
                return BuildSystem([*requires, *implied], backend, paths)
    raise PackageError(f"{path} has an invalid [build-system] table")
