"""Zip files of Python bytecode, which the browser imports from without compiling anything."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from pinion.site.addresses import default_addresses
from pinion.site.output import BuildError, digest, read_tree, write_tree
from pinion.site.toolchain import Toolchain

SNAPSHOT_CODE = ["system/browser/__init__.py", "system/browser/snapshot.py"]
# Pinion's own code in each place where it runs. `requirements/PLACE.txt` names the libraries.
SOURCES = {
    "page": ["app/**/*", "panels/**/*", "system/__init__.py", "system/protocol/**/*", *SNAPSHOT_CODE],
    "kernel": ["kernel/**/*", "userland/**/*", "agent/**/*", "system/**/*"],
}
# Tools for people at a Python prompt, and servers. Neither the page nor the kernel can use them.
UNUSED_STANDARD_MODULES = (
    *("_pyrepl/", "multiprocessing/", "unittest/", "wsgiref/", "xmlrpc/", "dbm/", "pydoc_data/"),
    *("pdb.py", "pydoc.py", "doctest.py", "imaplib.py", "mailbox.py", "smtplib.py", "pickletools.py"),
    *("_pydecimal.py", "_pydatetime.py", "_pyio.py"),
)
# Width tables for other terminals than ours, remote consoles, and all of dulwich but its pack format.
UNUSED_LIBRARY_MODULES = re.compile(
    r"wcwidth/table_grapheme_overrides/_known_|prompt_toolkit/contrib/|httpx/_main\.py"
    r"|dulwich/(?!(__init__|_typing|errors|file|lru_cache|object_format|objects|pack)\.py)"
)


def requirements(root: Path, name: str) -> list[str]:
    lines = (root / "requirements" / f"{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def distributions(root: Path, place: str) -> list[metadata.Distribution]:
    """Find the installed libraries for `place`, each at its pinned version."""
    found = []
    for pin in requirements(root, place):
        name, version = pin.split("==")
        installed = next(iter(metadata.distributions(name=name)), None)
        if installed is None or installed.version != version:
            raise BuildError(f"the site needs {pin}: run `pip install -r requirements/{place}.txt`")
        found.append(installed)
    return found


def pack(files: Mapping[str, bytes]) -> bytes:
    """Zip `files`, to the same bytes on every run."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


class Bundler:
    def __init__(self, tools: Toolchain, problems: list[str]) -> None:
        self._tools = tools
        self._problems = problems
        # Bytecode depends on the interpreter, and a bundle on this recipe.
        compiler = (tools.modules / "pyodide/package.json", Path(__file__).with_name("compile.mjs"))
        self._interpreter = digest(*(path.read_bytes() for path in compiler)).encode()
        self._recipe = Path(__file__).read_bytes()

    def standard_library(self) -> bytes:
        def make() -> bytes:
            files = unpack((self._tools.modules / "pyodide" / "python_stdlib.zip").read_bytes())
            used = {name: files[name] for name in files if not name.startswith(UNUSED_STANDARD_MODULES)}
            return pack(self.compile(used, optimize=2))

        return self._tools.cached([self._interpreter, self._recipe], make)

    def libraries(self, place: str) -> bytes:
        def make() -> bytes:
            files = {
                path.as_posix(): Path(path.locate()).read_bytes()
                for library in distributions(self._tools.root, place)
                for path in library.files or ()
                if path.suffix not in (".pyc", ".pyi", ".so", ".pyd", ".c")
                and not UNUSED_LIBRARY_MODULES.match(path.as_posix())
                and not path.parts[0].endswith(("..", ".dist-info"))
            }
            return pack(self.compile(files, optimize=2))

        pins = " ".join(requirements(self._tools.root, place))
        return self._tools.cached([self._interpreter, self._recipe, pins.encode()], make)

    def own_code(self) -> dict[str, bytes]:
        """Bundle Pinion's code for each place, starting the compiler once at most."""
        sources = {
            place: {name: text for p in patterns for name, text in read_tree(self._tools.root, p).items()}
            for place, patterns in SOURCES.items()
        }
        sources["kernel"] |= default_addresses(self._tools)
        compiled = self.compile(sources["page"] | sources["kernel"], optimize=2)
        return {
            place: pack({name: compiled[name] for name in compiled if name in own or name[:-1] in own})
            for place, own in sources.items()
        }

    def compile(self, files: Mapping[str, bytes], optimize: int) -> dict[str, bytes]:
        """Swap each module for its bytecode. A broken one stays as source, so only its import fails."""
        entries = {
            name: self._tools.entry(self._interpreter, bytes([optimize]), name.encode(), source)
            for name, source in files.items()
            if name.endswith(".py")
        }
        if missing := {name: entry for name, entry in entries.items() if not entry.exists()}:
            with self._tools.scratch() as scratch:
                job = [(entry.name, name, optimize) for name, entry in missing.items()]
                write_tree(Path(scratch), {f"{key}.py": files[name] for key, name, _ in job})
                Path(scratch, "job.json").write_text(json.dumps(job))
                self._tools.run_script("compile.mjs", scratch)
                self._problems += (path.read_text() for path in Path(scratch).glob("*.error"))
                for entry in missing.values():
                    if (made := Path(scratch, entry.name)).exists():
                        made.replace(entry)
        compiled = dict(files)
        for name, entry in entries.items():
            if entry.exists():
                compiled[name + "c"] = entry.read_bytes()
                del compiled[name]
        return compiled
