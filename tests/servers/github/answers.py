"""A request, its answer, and git's objects as GitHub shows them in JSON."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass
class Answer:
    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.answer = Answer(status, {"message": message, **more}, headers or {})


@dataclass
class Call:
    github: object
    method: str
    path: str
    query: dict
    body: dict
    token: str
    accept: str

    def repository(self, name):
        repo = self.github.repositories.get(name)
        if repo is None or (repo.private and not self.token):
            raise Refused(404, "Not Found")
        return repo

    def require(self, permission):
        if permission not in self.github.permissions:
            raise Refused(403, "Resource not accessible by personal access token")

    def page(self, items):
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        query = "&".join(f"{name}={value}" for name, value in (self.query | {"page": number + 1}).items())
        link = {"Link": f'<{self.github.origin}{self.path}?{query}>; rel="next"'}
        return Answer(
            200, items[(number - 1) * size : number * size], link if len(items) > number * size else {}
        )


def signature_line(person):
    when = datetime.fromisoformat(person["date"]) if "date" in person else datetime.now(UTC)
    return f"{person['name']} <{person['email']}> {int(when.timestamp())} {when:%z}"


def _person(line):
    """The offset is dropped, as GitHub drops it."""
    name, email, seconds = re.match(r"(.*?) ?<(.*)> (\d+)", line).groups()
    return {"name": name, "email": email, "date": f"{datetime.fromtimestamp(int(seconds), UTC):%FT%TZ}"}


def _verification(payload, signature):
    return {"verified": False, "payload": payload if signature else None, "signature": signature}


def commit_json(id, data):
    text = data.decode(errors="replace")
    head, _, message = text.partition("\n\n")
    fields = dict(re.findall(r"(?m)^(\w+) (.*)", head))
    signed = re.search(r"(?m)^gpgsig (.*\n(?: .*\n)*)", head + "\n")
    signature = signed and signed[1].replace("\n ", "\n").removesuffix("\n")
    return {
        "sha": id,
        "tree": {"sha": fields["tree"]},
        "parents": [{"sha": parent} for parent in re.findall(r"(?m)^parent (.*)", head)],
        "author": _person(fields["author"]),
        "committer": _person(fields["committer"]),
        "message": message.rstrip("\n"),
        "verification": _verification(signed and text.replace(signed[0], "", 1), signature),
    }


def tag_json(id, data):
    payload, mark, rest = data.decode(errors="replace").partition("-----BEGIN ")
    head, _, message = payload.partition("\n\n")
    fields = dict(re.findall(r"(?m)^(\w+) (.*)", head))
    return {
        "sha": id,
        "tag": fields["tag"],
        "object": {"type": fields["type"], "sha": fields["object"]},
        "tagger": _person(fields["tagger"]),
        "message": message + mark + rest,
        "verification": _verification(payload, mark + rest or None),
    }


def tree_entries(repo, id, recursive):
    entries = []
    listing = repo.bytes("ls-tree", "-lz", *(["-rt"] if recursive else []), id).decode(errors="replace")
    for row in listing.split("\0")[:-1]:
        head, _, path = row.partition("\t")
        mode, kind, sha, size = head.split()
        entry = {"path": path, "mode": mode, "type": kind, "sha": sha}
        entries.append(entry | ({"size": int(size)} if kind == "blob" else {}))
    return entries
