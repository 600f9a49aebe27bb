"""Real `git http-backend` behind a server that allows CORS."""

import base64
import subprocess
import tempfile

from tests.servers import Handler, LoopbackServer
from tests.servers.repository import ENVIRONMENT, BareRepository


class _Backend(Handler):
    def do_GET(self):
        service, body = self.service, self.body()
        service.requests.append((self.command, self.path, self.headers))
        if service.login and self.headers["Authorization"] != f"Basic {_base64(service.login)}":
            self.answer(401)
            return
        path, _, query = self.path.removeprefix(service.prefix).partition("?")
        env = {
            **ENVIRONMENT,
            "GIT_PROJECT_ROOT": service.root.name,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "user",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
        }
        output = subprocess.run(["git", "http-backend"], input=body, capture_output=True, env=env).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        content = service.tamper(content) if self.command == "POST" else content
        self.answer(int(headers.pop("Status", "200")[:3]), content, headers)

    do_POST = do_GET


def _base64(text):
    return base64.b64encode(text.encode()).decode()


class SmartServer(LoopbackServer):
    """`repo` is served at `url`.

    With `login` ("name:password") it demands that. With `prefix` it looks like a proxy, whose paths begin with
    the host. `tamper` may change the body of each answer to a POST.
    """

    handler = _Backend

    def __init__(self):
        super().__init__()
        self.cors["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        self.root = tempfile.TemporaryDirectory()
        self.repo = BareRepository(f"{self.root.name}/project.git")
        self.url = f"{self.origin}/project.git"
        self.login = self.prefix = ""
        self.tamper = lambda content: content
        self.requests = []

    def __exit__(self, *_):
        super().__exit__()
        self.root.cleanup()
