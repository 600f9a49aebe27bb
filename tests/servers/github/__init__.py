"""The tests' GitHub: its REST, GraphQL and raw endpoints, over real bare repositories.

with GitHubServer() as github:
    repo = github.create("octo/demo", {"a.txt": "one\\n"})
    github.connect(task)        # or, in a browser: createSandbox({github: github.settings})
    await sh("git clone https://github.com/octo/demo")
    repo.commit({"a.txt": "two\\n"}, "Somebody else's change")
    assert repo.subjects() == [...]
"""

import json
import re
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from kernel.network import Policy, Service
from tests.servers import Handler, LoopbackServer
from tests.servers.github import graphql, rest
from tests.servers.github.answers import Answer, Call, Refused
from tests.servers.repository import BareRepository

TOKEN = "github_pat_11TESTS0nly_0123456789abcdef"
_CORS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match, If-Modified-Since, "
    "X-GitHub-Api-Version",
    "Access-Control-Allow-Methods": "GET, POST, PATCH, PUT, DELETE",
    "Access-Control-Max-Age": "86400",
    "Access-Control-Expose-Headers": "ETag, Link, Location, Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, "
    "X-RateLimit-Used, X-RateLimit-Reset, X-RateLimit-Resource, X-OAuth-Scopes, X-GitHub-Request-Id",
}
_WRITES_A_MINUTE = 80


class Repository(BareRepository):
    def __init__(self, path, name, private):
        super().__init__(path)
        self.name, self.private = name, private
        self.url = f"https://github.com/{name}"
        self.pulls = []
        self.protected = set()
        """Names of branches that refuse every update."""
        self.stale = None
        """While this holds a result of `refs()`, reads of refs are answered from it."""


@dataclass
class _Fault:
    pattern: str
    times: int
    answer: Answer | None = None
    lost: bool = False
    action: object = None


class _Api(Handler):
    def do_GET(self):
        address, body = urlsplit(self.path), self.body()
        token = self.headers.get("Authorization", "").partition(" ")[2]
        query, accept = dict(parse_qsl(address.query)), self.headers.get("Accept", "")
        call = Call(
            self.service,
            self.command,
            re.sub(r"^/api(/v3(?!/graphql)|(?=/graphql))", "", unquote(address.path)),
            query,
            json.loads(body or "{}"),
            token,
            accept,
        )
        with self.service.lock:
            answer = self.service.respond(call)
        if answer is None:
            self.close_connection = True
        else:
            self.answer(answer.status, answer.body, answer.headers)

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET


class _Raw(Handler):
    def do_GET(self):
        github = self.service.github
        github.raw_requests.append((self.path, self.headers))
        owner, name, revision, path = unquote(self.path).split("/", 4)[1:]
        repo = github.repositories.get(f"{owner}/{name}")
        found = repo and not repo.private and repo.objects([f"{revision}^{{commit}}:{path}"])[0]
        if found:
            self.answer(200, github.tamper(found[2]), {"Cache-Control": "max-age=300"})
        else:
            self.answer(404, b"404: Not Found")

    def do_OPTIONS(self):
        self.answer(403)


class _RawServer(LoopbackServer):
    handler = _Raw


class GitHubServer(LoopbackServer):
    """Patterns are regular expressions, searched for in `METHOD /path`. Enterprise's paths work too.

    The attributes are switches.
    """

    handler = _Api

    def __init__(self):
        super().__init__()
        self.cors |= _CORS
        self.lock = threading.RLock()
        self.raw = _RawServer()
        self.raw.github = self
        self.repositories = {}
        self.requests, self.raw_requests = [], []
        self.token = TOKEN
        """Set it to something else, and the clients' token has expired."""
        self.permissions = {"contents", "workflows", "pull_requests"}
        """What the token may write."""
        self.offline = False
        self.tree_limit = 100_000
        self.text_limit = 512_000
        self.upload_limit = 40_000_000
        self.tamper = lambda data: data
        """Changes each blob on its way out."""
        self.reword = lambda message: message
        """Changes the message of each commit that is made, and so its id."""
        self.used = Counter()
        self._writes = []
        self._faults = []
        self._root = tempfile.TemporaryDirectory()

    def __enter__(self):
        self.raw.__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.raw.__exit__()
        super().__exit__()
        self._root.cleanup()

    def create(self, name="octo/demo", files=None, private=False):
        """A repository, which is empty without `files`. See `BareRepository` for what it can do."""
        repo = self.repositories[name] = Repository(f"{self._root.name}/{name}.git", name, private)
        if files:
            repo.commit(files, "Begin")
        return repo

    @property
    def settings(self):
        """The `github` option of `createSandbox`."""
        return {"apiUrl": self.origin, "token": TOKEN}

    def connect(self, task, token=TOKEN):
        """Make this the GitHub of a task and its future children."""
        service = Service(self.origin, {"Authorization": f"Bearer {token}"} if token else {})
        old = task.network
        task.network = Policy(old.origins, {**old.services, "github": service}, old.supervisor)

    def count(self, pattern=""):
        return sum(bool(re.search(pattern, request)) for request in self.requests)

    def lose_reply(self, pattern, times=1):
        """Carry the request out, then hang up."""
        self._faults.append(_Fault(pattern, times, lost=True))

    def fail(self, pattern, status, message="Server Error", times=1, headers=None):
        self._faults.append(_Fault(pattern, times, Answer(status, {"message": message}, headers or {})))

    def limit(self, pattern="", seconds=1, primary=False):
        """Answer once that a rate limit has been reached, which ends after `seconds`."""
        if primary:
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time() + seconds))}
            self.fail(pattern, 403, "API rate limit exceeded", headers=headers)
        else:
            self.fail(
                pattern, 429, "You have exceeded a secondary rate limit.", 1, {"Retry-After": str(seconds)}
            )

    def before(self, pattern, action):
        """Call `action` once, just before such a request is carried out."""
        self._faults.append(_Fault(pattern, 1, action=action))

    def respond(self, call):
        if self.offline:
            return None
        self.requests.append(line := f"{call.method} {call.path}")
        fault = next((f for f in self._faults if f.times and re.search(f.pattern, line)), _Fault("", 1))
        fault.times -= 1
        if fault.action:
            fault.action()
        headers = {"X-GitHub-Request-Id": str(len(self.requests))}
        try:
            self._admit(call, headers)
            answer = fault.answer or (graphql.answer if call.path == "/graphql" else rest.answer)(call)
        except Refused as refusal:
            answer = refusal.answer
        if call.method == "GET" and answer.status == 200:
            headers["Cache-Control"] = "private, max-age=60, s-maxage=60"
        return None if fault.lost else Answer(answer.status, answer.body, headers | answer.headers)

    def _admit(self, call, headers):
        if call.token and call.token != self.token:
            raise Refused(401, "Bad credentials")
        if not call.token and (call.method != "GET" or call.path == "/user"):
            raise Refused(401, "Requires authentication")
        resource, most = "graphql" if call.path == "/graphql" else "core", 5000 if call.token else 60
        self.used[resource, bool(call.token)] += 1
        used, now = self.used[resource, bool(call.token)], time.time()
        figures = {"Limit": most, "Remaining": max(most - used, 0), "Used": used, "Reset": int(now) + 3600}
        headers |= {
            f"X-RateLimit-{name}": str(value) for name, value in (figures | {"Resource": resource}).items()
        }
        if used > most:
            raise Refused(403, "API rate limit exceeded")
        if call.method != "GET" and resource == "core":
            self._writes = [then for then in self._writes if then > now - 60] + [now]
            if len(self._writes) > _WRITES_A_MINUTE:
                raise Refused(403, "You have exceeded a secondary rate limit.", {"Retry-After": "60"})
