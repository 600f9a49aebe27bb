"""Node, the pinned npm packages, and a cache of what they made. Several builds may share them at once."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from pinion.site.output import BuildError, digest

CACHE_SECONDS = 7 * 24 * 3600


class Toolchain:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.modules = root / "node_modules"
        self.lock = (root / "package-lock.json").read_bytes()
        self._cache = root / "build" / "cache"
        self._cache.mkdir(parents=True, exist_ok=True)

    def install(self) -> None:
        """Install the npm packages, unless npm has done so since the lock file last changed."""
        receipt = self.modules / ".package-lock.json"
        if (
            not receipt.exists()
            or receipt.stat().st_mtime < (self.root / "package-lock.json").stat().st_mtime
        ):
            self.run("npm", "install", "--no-save", "--ignore-scripts")
            receipt.touch()

    def run(self, program: str, *arguments: str | Path) -> None:
        executable = shutil.which(program)
        if executable is None:
            raise BuildError(f"building the site needs {program}: install Node 20 or later")
        done = subprocess.run([executable, *arguments], cwd=self.root, capture_output=True, text=True)
        if done.returncode:
            raise BuildError(f"{program} failed:\n{done.stderr.strip()[-4000:]}")

    def run_script(self, name: str, *arguments: str | Path) -> None:
        self.run("node", Path(__file__).with_name(name), *arguments)

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """Make a directory from which finished files can be renamed into the cache."""
        return tempfile.TemporaryDirectory(dir=self._cache)

    def entry(self, *inputs: bytes) -> Path:
        """Name the cache file for whatever is made from `inputs`."""
        return self._cache / digest(*inputs)

    def cached(self, inputs: list[bytes], make: Callable[[], bytes]) -> bytes:
        entry = self.entry(*inputs)
        try:
            return entry.read_bytes()
        except FileNotFoundError:
            content = make()
        with self.scratch() as scratch:
            Path(scratch, "new").write_bytes(content)
            Path(scratch, "new").replace(entry)
        self._forget_old_entries()
        return content

    def _forget_old_entries(self) -> None:
        for entry in os.scandir(self._cache):
            try:
                if entry.is_file() and entry.stat().st_mtime < time.time() - CACHE_SECONDS:
                    os.unlink(entry)
            except FileNotFoundError:
                pass  # Another build removed it first.
