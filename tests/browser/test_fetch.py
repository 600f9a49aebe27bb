"""The fetch transport, in Pyodide, against a server on another origin."""

import gzip
import json
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.browser import driver


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.paths.append(self.path)
        self.close_connection = True
        getattr(self, self.path[1:])()

    do_POST = do_GET

    def answer(self, status, body=b"", cors=True, **headers):
        self.send_response(status)
        if cors:
            for name in ("Allow-Origin", "Allow-Headers", "Expose-Headers"):
                self.send_header(f"Access-Control-{name}", "*")
        for name, value in {"Content_Length": len(body), "Connection": "close", **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_OPTIONS(self):
        self.answer(204)

    def echo(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = [list(body), *(self.headers[name] for name in ("X-Mine", "Cookie", "Referer"))]
        self.answer(201, gzip.compress(json.dumps(seen).encode()), Content_Encoding="gzip")

    def empty(self):
        self.answer(204)

    def moved(self):
        self.answer(302, Location="/empty")

    def private(self):
        self.answer(200, cors=False)

    def broken(self):
        self.answer(200, b"half", Content_Length=100)

    def endless(self):
        self.answer(200, b"first", Content_Length=100, Content_Type="text/event-stream")
        self.connection.settimeout(30)
        if self.rfile.read(1) == b"":
            self.server.dropped.release()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with driver.running(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.paths, server.dropped = [], threading.Semaphore(0)
        yield server


@pytest.fixture(scope="module")
def python(browser, site_url, bridges, server):
    """Runs Python in a page, with an httpx `client`. The console is not checked: it logs each refusal."""
    with browser.new_context() as context:
        context.add_cookies([{"name": "secret", "value": "1", "url": site_url}])
        page = context.new_page()
        page.goto(site_url + "blank.html")
        page.evaluate(
            """async (bridges) => {
                const { downloadPython } = await import(`${bridges}/downloads.js`);
                const { startPython } = await import(`${bridges}/python.js`);
                window.python = await startPython("kernel", downloadPython("kernel"));
            }""",
            bridges,
        )

        def run(code):
            return page.evaluate("(code) => python.runPythonAsync(code)", textwrap.dedent(code))

        run(f"""
            import asyncio, httpx
            from system.browser.fetch import FetchTransport
            client = httpx.AsyncClient(transport=FetchTransport(), base_url="http://localhost:{server.server_port}")
            async def failure(call):
                try:
                    await call
                except httpx.HTTPError as error:
                    return f"{{type(error).__name__}}: {{error}}"
        """)
        yield run


def test_bytes_and_headers_go_out_but_no_cookie_or_referrer(python, site_url):
    code = """
        response = await client.post("/echo", content=b"\\0\\xff", headers={"X-Mine": "yes"})
        f"{response.status_code} {response.text}"
    """
    assert python(code) == '201 [[0, 255], "yes", null, null]'
    assert python("repr((await client.get('/empty')).content)") == "b''"


def test_a_response_streams_and_leaving_it_aborts(python, server):
    code = """
        async with client.stream("GET", "/endless") as response:
            first = await anext(response.aiter_text())
        first
    """
    assert python(code) == "first"
    assert server.dropped.acquire(timeout=20)


def test_cancelling_aborts(python, server):
    code = """
        response = await client.send(client.build_request("GET", "/endless"), stream=True)
        reading = asyncio.ensure_future(response.aread())
        await asyncio.sleep(0.05)
        reading.cancel()
        await asyncio.wait([reading])
        reading.cancelled()
    """
    assert python(code) is True
    assert server.dropped.acquire(timeout=20)


def test_a_redirect_is_followed_only_on_request(python, server):
    server.paths.clear()
    assert "answered with a redirect" in python("await failure(client.get('/moved'))")
    assert server.paths == ["/moved"]
    assert python("(await client.get('/moved', extensions={'redirect': 'follow'})).status_code") == 204


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        ("get('/private')", "ConnectError", "(CORS)"),
        ("get('/broken')", "ReadError", "broke before the response ended"),
        ("get('/endless', timeout=0.3)", "ReadTimeout", "sent nothing for 0.3 s"),
        ("request('GET', '/echo', content=b'x')", "LocalProtocolError", "cannot have body"),
    ],
)
def test_failures_are_explained(python, call, kind, words):
    message = python(f"await failure(client.{call})")
    assert message.startswith(kind) and words in message
