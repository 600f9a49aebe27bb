"""A sandbox in each browser, shared by these tests, each of which gets a new directory in it."""

import base64
import ssl
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from textwrap import dedent

import pytest

from pinion.site.bundles import pack
from tests.browser import driver, firefox
from tests.libraries import library_files
from tests.servers.pages import PageServer

EXEC = "([script, cwd, stdin]) => box.exec(script, { cwd, stdin, signal: AbortSignal.timeout(90000) })"
WRITE = "([path, data]) => box.writeFile(path, Uint8Array.from(atob(data), (c) => c.charCodeAt(0)))"
ON_TERMINAL = r"""
    t="#term/$(cat '#term/new')"; k=/proc/$(cat /proc/new)
    : > screen; cat "$t/data" >> screen &
    printf '%s\n' "$command" > $k/cmd
    echo TERM=xterm-256color > $k/env
    printf '%s\n' "open 0 both $t/program" "open 1 both $t/program" "open 2 both $t/program" start > $k/ctl
    press() { printf "$1" > "$t/data"; }
    see() {
        for _ in {1..1500}; do grep -qaF -- "$1" screen && return; sleep 0.02; done
        echo "never saw $1 in:" >&2; cat -v screen >&2; echo remove > "$t/ctl"; exit 1
    }
"""


@dataclass(frozen=True)
class Result:
    out: str
    err: str
    status: int


class Box:
    def __init__(self, tab, engine):
        self.tab, self.engine = tab, engine
        self.cwd = "/home/user"
        self._numbers = count()

    def enter_new_directory(self):
        self.sh(f"mkdir {(path := f'/home/user/test{next(self._numbers)}')}")
        self.cwd = path

    def write(self, path, data):
        data = dedent(data).encode() if isinstance(data, str) else data
        self.tab.evaluate(WRITE, [f"{self.cwd}/{path}", base64.b64encode(data).decode()])

    def sh(self, script, stdin=""):
        done = self.tab.evaluate(EXEC, [f"(\n{dedent(script)}\n)", self.cwd, stdin])
        return Result(done["stdout"], done["stderr"], done["exitCode"])

    def output(self, script):
        result = self.sh(script)
        assert (result.err, result.status) == ("", 0), result.out
        return result.out

    def python(self, source, *arguments):
        self.write("main.py", source)
        return self.output(" ".join(["python main.py", *arguments]))

    def on_terminal(self, command, script):
        """`script` can `press KEYS` and `see TEXT`. Gives the command's status."""
        return int(
            self.output(
                f"command='{command}'{ON_TERMINAL}{dedent(script)}\ncat $k/wait; echo remove > $t/ctl"
            )
        )

    def install(self, *names):
        """Copy pure-Python libraries from this machine into ./lib."""
        self.write("lib.zip", pack(library_files(*names)))
        self.output("unzip -q lib.zip -d lib")


class SecurePageServer(PageServer):
    def __init__(self, context):
        super().__init__()
        self._server.socket = context.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self._server.handle_error = lambda *_: None  # A browser hangs up once over the certificate.
        self.origin = f"https://localhost:{self._server.server_port}"


@contextmanager
def _open_tab(engine, request):
    if engine == "chromium":
        with request.getfixturevalue("browser").new_context(ignore_https_errors=True) as context:
            yield context.new_page()
    else:
        if not firefox.installed():
            pytest.skip("Firefox is not installed")
        with firefox.firefox() as tab:
            yield tab


@pytest.fixture(scope="package")
def allowed():
    """A server that the sandbox's policy allows."""
    with PageServer() as server:
        yield server


@pytest.fixture(scope="package")
def secure(tmp_path_factory):
    """Another, over TLS."""
    pem = tmp_path_factory.mktemp("tls") / "both.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with SecurePageServer(context) as server:
        yield server


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def shared_box(request, site_url, allowed, secure):
    with _open_tab(request.param, request) as tab:
        driver.open_blank_page(tab, site_url)
        options = {"workspace": "python", "network": {"allow": [allowed.origin, secure.origin]}}
        tab.evaluate("async (options) => void (window.box = await createSandbox(options))", options)
        yield Box(tab, request.param)


@pytest.fixture
def box(shared_box):
    shared_box.enter_new_directory()
    return shared_box


@pytest.fixture
def as_cpython(box, tmp_path):
    """Asserts that a program prints what it does on this machine's CPython, and gives that."""

    def check(source):
        (tmp_path / "main.py").write_text(dedent(source))
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
        expected = subprocess.run(
            [sys.executable, "main.py"],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            umask=0o022,
        ).stdout
        assert expected.strip()
        assert box.python(source) == expected

    return check
