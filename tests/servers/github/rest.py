"""GitHub's REST endpoints for reading, and the table of all routes."""

import base64
import re
from urllib.parse import quote

from tests.servers.github import writes
from tests.servers.github.answers import Answer, Refused, commit_json, tag_json, tree_entries


def answer(call):
    if call.path == "/user":
        return Answer(200, {"login": "octo"})
    if call.path == "/rate_limit":
        return Answer(200, {"resources": {}})
    found = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", call.path)
    for route, endpoint in _ROUTES.items() if found else ():
        if parts := re.fullmatch(route, f"{call.method} {found[2]}"):
            repo = call.repository(found[1])
            if call.method != "GET":
                call.require("pull_requests" if found[2] == "/pulls" else "contents")
            if found[2].startswith(("/git/", "/commits")) and not repo.refs():
                raise Refused(409, "Git Repository is empty.")
            result = endpoint(call, repo, *parts.groups())
            status = 201 if call.method in ("POST", "PUT") else 200
            return result if isinstance(result, Answer) else Answer(status, result)
    raise Refused(404, "Not Found")


def _about(call, repo):
    return {
        "node_id": repo.name,
        "full_name": repo.name,
        "private": repo.private,
        "html_url": repo.url,
        "default_branch": repo.git("symbolic-ref", "--short", "HEAD"),
        **({"permissions": {"pull": True, "push": True}} if call.token else {}),
    }


def _matching_refs(call, repo, start):
    refs = (repo.stale or repo.refs()).items()
    return [
        {"ref": name, "object": {"type": kind, "sha": id}}
        for name, (kind, id) in refs
        if name.startswith(f"refs/{start}")
    ]


def _ref(call, repo, name):
    for ref in _matching_refs(call, repo, name):
        if ref["ref"] == f"refs/{name}":
            return ref
    raise Refused(404, "Not Found")


def _tags(call, repo):
    rows = repo.git(
        "for-each-ref",
        "--sort=-v:refname",
        "--format=%(refname:strip=2) %(objectname) %(*objectname)",
        "refs/tags",
    )
    return call.page(
        [{"name": row.split()[0], "commit": {"sha": row.split()[-1]}} for row in rows.splitlines()]
    )


def _object(repo, name, kind):
    found = repo.objects([name])[0]
    if not found or found[1] != kind:
        raise Refused(404, "Not Found")
    return found[0], found[2]


def _listed(repo, ids):
    commits = [commit_json(id, data) for id, _, data in repo.objects(ids)]
    return [
        {"sha": commit.pop("sha"), "parents": commit.pop("parents"), "commit": commit} for commit in commits
    ]


def _commits(call, repo):
    start = _object(repo, call.query.get("sha", "HEAD") + "^{commit}", "commit")[0]
    page = call.page(repo.git("rev-list", start).split())
    return Answer(200, _listed(repo, page.body), page.headers)


def _tree(call, repo, name):
    id = _object(repo, name + "^{tree}", "tree")[0]
    entries = tree_entries(repo, id, "recursive" in call.query)
    limit = call.github.tree_limit if "recursive" in call.query else 100_000
    return {"sha": id, "truncated": len(entries) > limit, "tree": entries[:limit]}


def _blob(call, repo, id):
    data = call.github.tamper(_object(repo, id, "blob")[1])
    if "raw" in call.accept:
        return Answer(200, data, {"Content-Type": "application/vnd.github.raw"})
    return {"sha": id, "size": len(data), "encoding": "base64", "content": base64.encodebytes(data).decode()}


def _contents(call, repo, path):
    revision = call.query.get("ref", "HEAD")
    id, data = _object(repo, f"{revision}:{path}", "blob")
    content = base64.encodebytes(data).decode() if len(data) <= 1 << 20 else ""
    address = f"{call.github.raw.origin}/{repo.name}/{revision}/{quote(path)}"
    return {"type": "file", "path": path, "sha": id, "content": content, "download_url": address}


def _compare(call, repo, base, head):
    base, head = (_object(repo, name + "^{commit}", "commit")[0] for name in (base, head))
    ahead, behind = (
        repo.git("rev-list", "--reverse", a, f"^{b}").split() for a, b in ((head, base), (base, head))
    )
    if not (common := repo.run("merge-base", base, head).stdout.decode().split()):
        raise Refused(404, f"No common ancestor between {base} and {head}.")
    files = repo.git("diff", "--name-only", f"{base}...{head}").splitlines()
    return {
        "status": ["identical", "ahead", "behind", "diverged"][bool(ahead) + 2 * bool(behind)],
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "merge_base_commit": _listed(repo, common)[0],
        "commits": _listed(repo, ahead[-250:]),
        "files": [{"filename": name} for name in files[:300]],
    }


def _pulls(call, repo):
    state, head = call.query.get("state", "open"), call.query.get("head")
    pulls = [pull for pull in reversed(repo.pulls) if state in ("all", pull["state"])]
    return call.page([pull for pull in pulls if head in (None, pull["head"]["label"])])


def _pull(call, repo, number):
    if not 0 < int(number) <= len(repo.pulls):
        raise Refused(404, "Not Found")
    return repo.pulls[int(number) - 1]


_ROUTES = {
    "GET ": _about,
    "GET /git/ref/(.+)": _ref,
    "GET /git/matching-refs/(.*)": _matching_refs,
    "GET /git/commits/([0-9a-f]{40})": lambda call, repo, id: commit_json(*_object(repo, id, "commit")),
    "GET /git/tags/([0-9a-f]{40})": lambda call, repo, id: tag_json(*_object(repo, id, "tag")),
    "GET /git/trees/(.+)": _tree,
    "GET /git/blobs/([0-9a-f]{40})": _blob,
    "GET /commits": _commits,
    "GET /tags": _tags,
    "GET /contents/(.+)": _contents,
    r"GET /compare/(.+)\.\.\.(.+)": _compare,
    "GET /pulls": _pulls,
    r"GET /pulls/(\d+)": _pull,
    "POST /git/blobs": writes.blob,
    "POST /git/trees": writes.tree,
    "POST /git/commits": writes.commit,
    "POST /git/tags": writes.tag,
    "POST /git/refs": writes.create_ref,
    "PATCH /git/(refs/.+)": writes.update_ref,
    "DELETE /git/(refs/.+)": writes.delete_ref,
    "PUT /contents/(.+)": writes.contents,
    "POST /pulls": writes.pull,
}
