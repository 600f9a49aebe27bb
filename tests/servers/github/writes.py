"""GitHub's REST endpoints that change a repository."""

import base64

from tests.servers.github.answers import Answer, Refused, commit_json, signature_line, tag_json, tree_entries

_OWNER = {"name": "Octo", "email": "octo@example.org"}
_KINDS = {"100644": "blob", "100755": "blob", "120000": "blob", "040000": "tree", "160000": "commit"}


def _require(repo, wanted):
    """`wanted` maps ids to their kinds."""
    for (id, kind), found in zip(wanted.items(), repo.objects(list(wanted)), strict=True):
        if not found or found[1] != kind:
            raise Refused(422, f"{id} is not a valid {kind}")


def blob(call, repo):
    content = call.body["content"]
    data = base64.b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    if len(data) > call.github.upload_limit:
        raise Refused(422, "Sorry, your input was too large to process.")
    return {"sha": repo.write("blob", data)}


def tree(call, repo):
    base, entries = call.body.get("base_tree"), call.body["tree"]
    if not entries or any(
        ("sha" in e) == ("content" in e) or _KINDS[e["mode"]] != e["type"] for e in entries
    ):
        raise Refused(422, "Invalid tree info")
    workflows = any(entry["path"].startswith(".github/workflows/") for entry in entries)
    if workflows and "workflows" not in call.github.permissions:
        raise Refused(404, "Not Found")
    named = {e["sha"]: e["type"] for e in entries if e.get("sha") and e["type"] != "commit"}
    _require(repo, named | ({base: "tree"} if base else {}))
    deleted = {entry["path"] for entry in entries if entry.get("sha", "") is None}
    if deleted and (not base or deleted - {entry["path"] for entry in tree_entries(repo, base, True)}):
        raise Refused(422, "GitRPC::BadObjectState")
    inline = iter(repo.write_blobs([entry["content"] for entry in entries if "content" in entry]))
    rows = [
        ("0", "0" * 40, e["path"])
        if e.get("sha", "") is None
        else (e["mode"], e.get("sha") or next(inline), e["path"])
        for e in entries
    ]
    id = repo.write_tree(base, rows)
    return {"sha": id, "truncated": False, "tree": tree_entries(repo, id, False)}


def _write_commit(call, repo, tree, parents):
    author = call.body.get("author", _OWNER)
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents), f"author {signature_line(author)}"]
    lines.append(f"committer {signature_line(call.body.get('committer', author))}")
    if signature := call.body.get("signature"):
        lines.append("gpgsig " + signature.replace("\n", "\n "))
    data = ("\n".join(lines) + "\n\n" + call.github.reword(call.body["message"])).encode()
    return commit_json(repo.write("commit", data), data)


def commit(call, repo):
    parents = call.body.get("parents", [])
    _require(repo, {call.body["tree"]: "tree", **dict.fromkeys(parents, "commit")})
    repo.write("tree", b"")  # Git knows the empty tree without storing it, but fsck wants it stored.
    return _write_commit(call, repo, call.body["tree"], parents)


def tag(call, repo):
    body = call.body
    _require(repo, {body["object"]: body["type"]})
    head = f"object {body['object']}\ntype {body['type']}\ntag {body['tag']}\n"
    data = f"{head}tagger {signature_line(body.get('tagger', _OWNER))}\n\n{body['message']}".encode()
    return tag_json(repo.write("tag", data), data)


def check_update(repo, name, id, force):
    if name.removeprefix("refs/heads/") in repo.protected:
        raise Refused(422, f"Protected branch update failed for {name}.")
    if id and not repo.objects([id])[0]:
        raise Refused(422, "Object does not exist")
    if id and not force and repo.id(name) and not repo.is_ancestor(name, id):
        raise Refused(422, "Update is not a fast forward")


def _set_ref(call, repo, name):
    check_update(repo, name, call.body["sha"], call.body.get("force"))
    if repo.run("update-ref", name, call.body["sha"]).returncode:
        raise Refused(422, "Reference update failed")
    return {"ref": name, "object": {"type": repo.refs()[name][0], "sha": call.body["sha"]}}


def create_ref(call, repo):
    if call.body["ref"] in repo.refs():
        raise Refused(422, "Reference already exists")
    return _set_ref(call, repo, call.body["ref"])


def update_ref(call, repo, name):
    if name not in repo.refs():
        raise Refused(422, "Reference does not exist")
    return _set_ref(call, repo, name)


def delete_ref(call, repo, name):
    if name not in repo.refs():
        raise Refused(422, "Reference does not exist")
    if name == repo.git("symbolic-ref", "HEAD"):
        raise Refused(422, "Cannot delete the default branch")
    check_update(repo, name, None, True)
    repo.git("update-ref", "-d", name)
    return Answer(204)


def contents(call, repo, path):
    name = f"refs/heads/{call.body['branch']}" if "branch" in call.body else repo.git("symbolic-ref", "HEAD")
    parent = repo.id(name)
    if not repo.refs():
        repo.git("symbolic-ref", "HEAD", name)
    elif not parent:
        raise Refused(404, "Branch not found")
    elif repo.id(f"{name}:{path}") != call.body.get("sha"):
        raise Refused(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    id = repo.write("blob", base64.b64decode(call.body["content"]))
    made = _write_commit(
        call, repo, repo.write_tree(parent, [("100644", id, path)]), [parent] if parent else []
    )
    repo.git("update-ref", name, made["sha"])
    return {"content": {"path": path, "sha": id}, "commit": made}


def pull(call, repo):
    body, owner = call.body, repo.name.partition("/")[0]
    head, base = body["head"].removeprefix(f"{owner}:"), body["base"]

    def invalid(**error):
        return Refused(422, "Validation Failed", errors=[{"resource": "PullRequest", **error}])

    for field, branch in (("head", head), ("base", base)):
        if not repo.id(f"refs/heads/{branch}"):
            raise invalid(field=field, code="invalid")
    if repo.is_ancestor(head, base):
        raise invalid(code="custom", message=f"No commits between {base} and {head}")
    if any(
        (old["head"]["ref"], old["base"]["ref"], old["state"]) == (head, base, "open") for old in repo.pulls
    ):
        raise invalid(code="custom", message=f"A pull request already exists for {owner}:{head}.")
    number = len(repo.pulls) + 1
    made = {
        "number": number,
        "html_url": f"{repo.url}/pull/{number}",
        "state": "open",
        "user": {"login": "octo"},
    }
    made |= {"title": body["title"], "body": body.get("body"), "draft": body.get("draft", False)}
    made |= {"head": {"ref": head, "label": f"{owner}:{head}"}, "base": {"ref": base}}
    repo.pulls.append(made | {"created_at": "2026-01-01T00:00:00Z", "merged_at": None})
    return repo.pulls[-1]
