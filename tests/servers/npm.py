"""An npm registry that also serves plain files, and the real and made-up packages to fill it with."""

import base64
import hashlib
import io
import json
import subprocess
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import unquote

from tests.servers import Handler, LoopbackServer

CACHE = Path(__file__).parents[2] / "build" / "npm"


def real_tarball(pin):
    """The published tarball of `NAME@VERSION`, which this machine's npm downloads once."""
    target = CACHE / f"{pin.replace('/', '-')}.tgz"
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["npm", "pack", "--silent", pin], cwd=scratch, check=True, capture_output=True)
            next(Path(scratch).iterdir()).rename(target)
    return target.read_bytes()


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


class _Handler(Handler):
    def do_GET(self):
        self.service.requests.append(self.path)
        if target := self.service.redirects.get(self.path[1:]):
            self.answer(302, headers={"Location": target})
            return
        found = self.service.files.get(unquote(self.path[1:]))
        self.answer(404 if found is None else 200, b"" if found is None else found)

    def do_POST(self):
        self.service.requests.append(self.path)
        self.answer(201, {"body": self.body().decode(), "type": self.headers["Content-Type"]})


class NpmServer(LoopbackServer):
    """`files` holds what each path answers: bytes, or a value to send as JSON."""

    handler = _Handler

    def __init__(self):
        super().__init__()
        self.files = {}
        self.redirects = {}
        self.requests = []

    def publish(self, name, version, files=None, data=None, **fields):
        record = {"name": name, "version": version, **fields}
        members = {"package.json": json.dumps(record), **(files or {})}
        data = data or tarball({f"package/{path}": text for path, text in members.items()})
        path = f"{name}/-/{version}.tgz"
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        document = self.files.setdefault(name, {"versions": {}})
        document["versions"][version] = record | {
            "dist": {"tarball": f"{self.origin}/{path}", "integrity": integrity}
        }
        document["dist-tags"] = {"latest": version}
        self.files[path] = data

    def publish_real(self, pin, **fields):
        self.publish(*pin.rsplit("@", 1), data=real_tarball(pin), **fields)
