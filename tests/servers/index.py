"""A package index (PEP 503, 691 and 658), and the real and made-up distributions to fill it with."""

import hashlib
import io
import json
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from tests.servers import Handler, LoopbackServer
from userland.packages.environment import SHORT_VERSION
from userland.packages.target import PLATFORM

CACHE = Path(__file__).parents[2] / "build" / "distributions"
JSON = "application/vnd.pypi.simple.v1+json"
PYTEST = ("pytest==9.2.0", "iniconfig==2.3.1", "packaging==26.4", "pluggy==1.7.0", "pygments==2.21.1")


def real_files(*pins, source=False):
    """The wheels (or sdists) of exact versions. This machine's pip downloads each once, without dependencies."""
    folders = {pin: CACHE / (pin + ("-source" if source else "")) for pin in pins}
    wheels = ["--only-binary", ":all:", "--platform", PLATFORM, "--python-version", SHORT_VERSION]
    CACHE.mkdir(parents=True, exist_ok=True)
    for pin, folder in folders.items():
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                kind = (
                    ["--no-binary", pin.partition("=")[0], "--ignore-requires-python"] if source else wheels
                )
                command = [
                    sys.executable,
                    "-m",
                    "pip",
                    "download",
                    "--no-deps",
                    *kind,
                    "-d",
                    f"{scratch}/new",
                    pin,
                ]
                done = subprocess.run(command, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
                if not folder.exists():
                    Path(scratch, "new").rename(folder)
    return {path.name: path.read_bytes() for folder in folders.values() for path in folder.iterdir()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def make_wheel(name, version, *requires, files=None, fields="", scripts="", tag="py3-none-any"):
    """A file name and the bytes of a wheel, which by default holds one module."""
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{fields}"
    members = {
        **({f"{name.replace('-', '_')}/__init__.py": f"version = {version!r}\n"} if files is None else files),
        f"{stem}.dist-info/METADATA": metadata + "".join(f"Requires-Dist: {text}\n" for text in requires),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **({f"{stem}.dist-info/entry_points.txt": f"[console_scripts]\n{scripts}\n"} if scripts else {}),
    }
    record = f"{stem}.dist-info/RECORD"
    members[record] = "".join(f"{path},,\n" for path in [*members, record])
    return f"{stem}-{tag}.whl", zipped(members)


@dataclass
class Listed:
    data: bytes
    sha256: str
    metadata: bytes | None
    requires_python: str = ""
    yanked: str | None = None


def _metadata_in(wheel):
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        names = (name for name in archive.namelist() if name.count("/") == 1)
        return archive.read(next(name for name in names if name.endswith(".dist-info/METADATA")))


def _project(filename):
    return (parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename)(filename)[0]


class _Index(Handler):
    def do_GET(self):
        index, path = self.service, unquote(self.path)
        index.requests.append(path)
        kind, _, name = path[1:].partition("/")
        if index.password and self.headers["Authorization"] != index.password:
            self.answer(401)
        elif index.failures:
            self.answer(index.failures.pop())
        elif kind == "simple" and (
            files := {n: f for n, f in index.files.items() if _project(n) + "/" == name}
        ):
            (self.json_page if index.modern and JSON in self.headers["Accept"] else self.html_page)(files)
        elif kind == "files" and name in index.files:
            index.flowing.wait()
            self.answer(200, index.files[name].data)
        elif kind == "files" and index.modern and name.removesuffix(".metadata") in index.files:
            self.answer(200, index.files[name.removesuffix(".metadata")].metadata)
        else:
            self.answer(404)

    def json_page(self, files):
        entries = [
            {
                "filename": name,
                "url": f"{self.service.file_host}/files/{quote(name)}",
                "hashes": {"sha256": file.sha256},
                "requires-python": file.requires_python or None,
                "yanked": False if file.yanked is None else file.yanked or True,
                "core-metadata": {"sha256": hashlib.sha256(file.metadata).hexdigest()}
                if file.metadata
                else False,
            }
            for name, file in files.items()
        ]
        page = {"meta": {"api-version": "1.0"}, "name": _project(min(files)), "files": entries}
        self.answer(200, json.dumps(page).encode(), {"Content-Type": JSON})

    def html_page(self, files):
        anchors = (
            f'<a href="{self.service.file_host}/files/{quote(name)}#sha256={file.sha256}"'
            + (f' data-requires-python="{escape(file.requires_python)}"' if file.requires_python else "")
            + ("" if file.yanked is None else f' data-yanked="{escape(file.yanked)}"')
            + f">{name}</a>"
            for name, file in files.items()
        )
        self.answer(200, f"<!DOCTYPE html>{'<br>'.join(anchors)}".encode(), {"Content-Type": "text/html"})


class IndexServer(LoopbackServer):
    """`url` is the index. A `modern` one answers in JSON and serves metadata on its own; others only HTML."""

    handler = _Index

    def __init__(self, files=None, modern=True):
        super().__init__()
        self.url = f"{self.origin}/simple"
        self.modern = modern
        self.files = {}
        self.requests = []
        self.file_host = "../.."
        self.password = ""
        """The Authorization header that it wants, if any."""
        self.failures = []
        """Statuses with which to answer the next requests."""
        self.flowing = threading.Event()
        """Downloads stall while it is clear."""
        self.flowing.set()
        for filename, data in (files or {}).items():
            self.add(filename, data)

    def add(self, filename, data, **details):
        metadata = _metadata_in(data) if filename.endswith(".whl") else None
        self.files[filename] = Listed(data, hashlib.sha256(data).hexdigest(), metadata, **details)
        return self.files[filename]

    def publish(self, *arguments, requires_python="", yanked=None, **keywords):
        """Add a wheel, described as for `make_wheel`."""
        return self.add(*make_wheel(*arguments, **keywords), requires_python=requires_python, yanked=yanked)
