"""A web server with one address for each behaviour that a command-line client meets."""

import gzip
import re
import threading
from urllib.parse import parse_qs, urlsplit

from tests.servers import Handler, LoopbackServer

FILE = bytes(range(256)) * 40
MODIFIED = "Tue, 01 Jun 2021 10:00:00 GMT"
_VARYING = ("host", "user-agent", "connection", "expect", "accept-encoding")


class _Web(Handler):
    def date_time_string(self, timestamp=None):
        return MODIFIED

    def answer(self, status, body=b"", headers=None):
        self.begin(status, {"Content-Length": str(len(body)), **(headers or {})})
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_GET(self):
        address = urlsplit(self.path)
        self.query = {name: values[0] for name, values in parse_qs(address.query).items()}
        self.data = self.body()
        self.service.requests.append(self.path)
        getattr(self, "at_" + address.path.split("/")[1], self.at_status)()

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def at_(self):
        self.answer(200, b"home\n", {"Content-Type": "text/plain"})

    def at_echo(self):
        """The request, less what differs from one client or run to the next."""
        headers = sorted(f"{name.lower()}: {value}" for name, value in self.headers.items())
        lines = [f"{self.command} {self.path}", *(line for line in headers if not line.startswith(_VARYING))]
        text = "\n".join([*lines, "", ""]).encode("latin-1") + self.data
        self.answer(200, re.sub(rb"-{24}[0-9a-f]{16}", b"BOUNDARY", text))

    def at_status(self):
        self.answer(int(self.query.get("code", 404)), b"no\n")

    def at_go(self):
        self.answer(
            int(self.query.get("code", 302)), b"moved\n", {"Location": self.query.get("to", self.path)}
        )

    def at_file(self, headers=None):
        headers = {"Last-Modified": MODIFIED, **(headers or {})}
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")):
            return self.answer(200, FILE, headers)
        start, end = int(wanted[1]), int(wanted[2] or len(FILE) - 1)
        span = f"{start}-{end}" if start <= end else "*"
        headers["Content-Range"] = f"bytes {span}/{len(FILE)}"
        return self.answer(206 if start <= end else 416, FILE[start : end + 1], headers)

    def at_whole(self):
        self.answer(200, FILE)

    def at_named(self):
        self.at_file({"Content-Disposition": f'attachment; filename="{self.query["as"]}"'})

    def at_packed(self):
        self.answer(200, gzip.compress(b"unpacked\n", mtime=0), {"Content-Encoding": "gzip"})

    def at_flaky(self):
        """Refuses every other request."""
        self.answer(*((503, b"busy\n") if self.service.requests.count(self.path) % 2 else (200, b"ready\n")))

    def at_cut(self):
        """Hangs up half way, unless it is asked for the rest."""
        if self.headers["Range"]:
            return self.at_file()
        self.begin(200, {"Content-Length": str(len(FILE))})
        self.close_connection = True
        return self.wfile.write(FILE[:5000])

    def at_stream(self):
        """Sends a line, and the rest once the test says so."""
        self.begin(200, {"Connection": "close", "X-Content-Type-Options": "nosniff"})
        self.wfile.write(b"first\n")
        self.service.proceed.wait()
        self.wfile.write(b"second\n")

    def at_endless(self):
        self.begin(200, {"Connection": "close"})
        while not self.service.closing.is_set():
            self.wfile.write(b"y\n" * 10_000)


class WebServer(LoopbackServer):
    handler = _Web

    def __init__(self):
        super().__init__()
        self.cors |= {f"Access-Control-Allow-{what}": "*" for what in ("Headers", "Methods")}
        self.requests = []
        self.proceed = threading.Event()

    def __exit__(self, *_):
        self.proceed.set()
        super().__exit__()
