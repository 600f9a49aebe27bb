"""Builds the C and Go programs beside this file for WebAssembly, once each, with the real toolchains."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CACHE = ROOT / "build" / "programs"


def find_go():
    """A Go that can build for WASI."""
    for go in filter(None, [shutil.which(ROOT / ".venv/go/bin/go"), shutil.which("go")]):
        if (
            "wasip1/wasm"
            in subprocess.run([go, "tool", "dist", "list"], capture_output=True, text=True).stdout
        ):
            return go
    return None


def _built(source, variant, command):
    """`command(output)` is called only if the cache lacks the result."""
    key = hashlib.sha256(source.read_bytes() + repr(variant).encode()).hexdigest()[:16]
    target = CACHE / f"{source.stem}-{key}.wasm"
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            argv, env = command(f"{scratch}/out")
            subprocess.run(argv, env={**os.environ, **env}, cwd=HERE, check=True)
            Path(scratch, "out").rename(target)
    return target.read_bytes()


def c_program(name, *flags):
    def command(output):
        if not (shutil.which("clang") and shutil.which("wasm-ld")):
            pytest.skip("needs clang, lld and wasi-libc")
        return ["clang", "--target=wasm32-wasi", "--sysroot=/usr", *flags, name, "-o", output], {}

    return _built(HERE / name, flags, command)


def go_program(name, system):
    def command(output):
        go = find_go() or pytest.skip("needs Go 1.21 or later")
        return [go, "build", "-ldflags=-s", "-o", output, name], {"GOOS": system, "GOARCH": "wasm"}

    return _built(HERE / name, system, command)
