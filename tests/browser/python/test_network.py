"""HTTP from Python's libraries, and what a program cannot reach."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pinion.site import Site
from tests.browser import driver
from tests.servers.pages import PageServer


@pytest.fixture
def forbidden():
    with PageServer({"/": b"secret"}) as server:
        yield server
        assert server.requests == []


def test_urllib_and_http_client(box, allowed, forbidden):
    allowed.pages |= {"/a": b"small", "/big": b"x" * 5_000_000, "/away": forbidden.origin + "/"}
    source = """
        import http.client, sys, urllib.error, urllib.request
        allowed, forbidden = sys.argv[1:]
        with urllib.request.urlopen(allowed + "/a", b"posted", timeout=30) as answer:
            print(answer.status, answer.headers["Content-Length"], answer.read())
        connection = http.client.HTTPConnection(allowed.removeprefix("http://"))
        for path in ("/big", "/none"):
            connection.request("GET", path); answer = connection.getresponse(); print(answer.status, len(answer.read()))
        for url in (forbidden, allowed + "/away", allowed.replace("http", "https")):
            try: urllib.request.urlopen(url)
            except OSError as e: print(getattr(e, "reason", e).strerror)
    """
    lines = box.python(source, allowed.origin, forbidden.origin).splitlines()
    assert lines[:3] == ["200 5 b'small'", "200 5000000", "404 0"]
    assert lines[3] == f"this task is not allowed to reach {forbidden.origin}"
    assert "redirect" in lines[4]
    assert lines[5] == f"this task is not allowed to reach {allowed.origin.replace('http', 'https')}"
    assert ("/a", b"posted") in [(path, body) for path, _, body in allowed.requests]


def test_requests_and_httpx(box, allowed, secure):
    box.install(
        "requests",
        "urllib3",
        "charset_normalizer",
        "certifi",
        "idna",
        "httpx",
        "httpcore",
        "h11",
        "anyio",
        "typing_extensions",
    )
    allowed.pages["/json"] = secure.pages["/json"] = b'{"a": 1}'
    box.write(
        "main.py",
        """
        import asyncio, httpx, requests, sys, urllib.request
        def refused(e):
            return e is not None and ("allowed to reach https" in repr(e) or refused(e.__cause__ or e.__context__))
        url, secure = (origin + "/json" for origin in sys.argv[1:])
        print(urllib.request.urlopen(secure).read().decode())
        async def get(url):
            async with httpx.AsyncClient() as client:
                return (await asyncio.gather(client.get(url), client.get(url)))[1]
        for client in (requests.get, httpx.get, lambda url: asyncio.run(get(url))):
            print(client(url).json(), client(secure).json())
            try: client(url.replace("http", "https"))
            except (requests.ConnectionError, httpx.TransportError) as e: print(refused(e))
        """,
    )
    output = box.output(f"PYTHONPATH=lib python main.py {allowed.origin} {secure.origin}")
    assert output == '{"a": 1}\n' + "{'a': 1} {'a': 1}\nTrue\n" * 3


PROBES = """async (url) => {
    const opened = (source) => new Promise((resolve, reject) => Object.assign(source, {
        onopen: resolve, onsuccess: resolve, onload: resolve, onerror: reject }));
    const probes = {
        fetch: () => fetch(url, { mode: "no-cors" }),
        request: () => { const r = new XMLHttpRequest(); r.open("GET", url, false); r.send(); },
        socket: () => opened(new WebSocket(url.replace("http", "ws"))),
        events: () => opened(new EventSource(url)),
        module: () => import(url),
        script: () => importScripts(url),
        font: () => new FontFace("f", `url(${url})`).load(),
        opfs: () => navigator.storage.getDirectory(),
        indexedDB: () => opened(indexedDB.open("x")),
        caches: () => caches.keys(),
        locks: () => navigator.locks.query(),
        localStorage: () => localStorage.length,
        page: () => parent.document,
        peer: () => new RTCPeerConnection(),
        worker: () => new Worker(URL.createObjectURL(new Blob([""]))),
        broadcast: () => new BroadcastChannel("pinion workspace python"),
        control: () => crypto.getRandomValues(new Uint8Array(1)),
    };
    const worked = [origin];
    for (const [name, probe] of Object.entries(probes)) try { await probe(); worked.push(name); } catch {}
    return worked.join(" ");
}"""


def test_javascript_reaches_nothing(box, forbidden):
    # Python blocks its worker's event loop, so the probes run in place of its exit.
    box.write("probes.js", PROBES)
    source = """
        import gc, js, sys
        process = next(o for o in gc.get_objects() if type(o).__name__ == "Kernel").process
        js.eval('''({ table: { system } }, probes, url) => {
            system.exit = () => eval(probes)(url).then((text) => {
                system.call("write", 1, new TextEncoder().encode(text));
                system.post("exit", 0);
            });
        }''')(process, open("probes.js").read(), sys.argv[1])
    """
    assert box.python(source, forbidden.origin + "/") == "null control"


def test_without_isolation_the_shell_works_and_python_says_what_is_missing(page, site, tmp_path):
    Site(site.files | {"blank.html": driver.BLANK_PAGE}).write(tmp_path)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with driver.running(ThreadingHTTPServer(("127.0.0.1", 0), handler)) as server:
        driver.open_blank_page(page, f"http://127.0.0.1:{server.server_port}/")
        result = page.evaluate("createSandbox().then((box) => box.exec('python -V; echo $?'))")
    assert result["stdout"] == "126\n"
    assert "Cross-Origin-Embedder-Policy: require-corp" in result["stderr"]


def test_addresses_are_converted_to_and_from_text(as_cpython):
    as_cpython("""
        from socket import AF_INET, AF_INET6, inet_ntop, inet_pton
        for family in (AF_INET, AF_INET6):
            for text in ("192.0.2.1", "2001:DB8:0:0:8:800:0:417A", "::ffff:192.0.2.1", "::", "::1%a", "1:2", ""):
                try:
                    print(inet_ntop(family, inet_pton(family, text)))
                except OSError as failure:
                    print(failure)
    """)
