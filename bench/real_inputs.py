"""Inputs that were not made for a benchmark: this repository, its history, and data from its dependencies."""

import json
import subprocess
from importlib import resources
from itertools import cycle, islice

from pinion import layout


def _git(*arguments: str) -> str:
    return subprocess.run(
        ["git", *arguments], cwd=layout.ROOT, capture_output=True, text=True, check=True
    ).stdout


def _repeated(text: str, lines: int) -> str:
    return "".join(islice(cycle(text.splitlines(keepends=True)), lines))


def project(files: int) -> dict[str, str]:
    """`project/`: that many of Pinion's own source files and pages, evenly spread."""
    names = _git("ls-files", "*.py", "*.js", "*.md", "*.css").split()
    chosen = [names[index * len(names) // files] for index in range(files)]
    return {f"project/{name}": (layout.ROOT / name).read_text("utf-8") for name in chosen}


def code(lines: int) -> dict[str, str]:
    """`code.py`: Pinion's Python, one file after another."""
    names = _git("ls-files", "*.py").split()
    return {"code.py": _repeated("".join((layout.ROOT / name).read_text("utf-8") for name in names), lines)}


def history(lines: int) -> dict[str, str]:
    """`history.log`: the output of `git log --numstat`."""
    return {"history.log": _repeated(_git("log", "--numstat", "--date=iso"), lines)}


def zones(lines: int) -> dict[str, str]:
    """`zones.tab`: IANA's table of countries, places, zones and comments, with tabs and some accents."""
    table = resources.files("tzdata").joinpath("zoneinfo/zone1970.tab").read_text("utf-8")
    rows = "".join(row for row in table.splitlines(keepends=True) if not row.startswith("#"))
    return {"zones.tab": _repeated(rows, lines)}


def packages(count: int) -> dict[str, str]:
    """`packages.jsonl`: the entries of npm's lock file, one a line, each with its `path`."""
    entries = json.loads((layout.ROOT / "package-lock.json").read_bytes())["packages"]
    rows = "".join(json.dumps({"path": path, **entry}) + "\n" for path, entry in entries.items() if path)
    return {"packages.jsonl": _repeated(rows, count)}
