"""The two things asked of GitHub's GraphQL: blobs in batches, and `updateRefs`."""

import re

from tests.servers.github.answers import Answer, Refused
from tests.servers.github.writes import check_update

_NULL = "0" * 40


def answer(call):
    query, variables = call.body["query"], call.body.get("variables", {})
    try:
        data = (
            _update_refs(call, variables["input"])
            if "updateRefs" in query
            else _blobs(call, query, variables)
        )
    except Refused as refusal:
        kind = {403: "FORBIDDEN", 404: "NOT_FOUND"}.get(refusal.answer.status, "UNPROCESSABLE")
        return Answer(200, {"data": None, "errors": [{"type": kind, **refusal.answer.body}]})
    return Answer(200, {"data": data})


def _blobs(call, query, variables):
    repo = call.repository(f"{variables['owner']}/{variables['name']}")
    wanted = dict(re.findall(r'(\w+): *object\((?:oid|expression): *"([^"]+)"\)', query))
    selected = re.search(r"on Blob *\{([^}]*)\}", query)[1].split()
    blobs = {}
    for alias, found in zip(wanted, repo.objects(list(wanted.values())), strict=True):
        if found and found[1] == "blob":
            data, limit = call.github.tamper(found[2]), call.github.text_limit
            binary = b"\0" in data[:8000]
            fields = {
                "oid": found[0],
                "byteSize": len(data),
                "isBinary": binary,
                "isTruncated": len(data) > limit,
            }
            fields["text"] = None if binary else data[:limit].decode(errors="replace")
            blobs[alias] = {name: fields[name] for name in selected}
        else:
            blobs[alias] = found and {}
    return {"repository": blobs}


def _update_refs(call, given):
    repo, script = call.repository(given["repositoryId"]), ""
    call.require("contents")
    for update in given["refUpdates"]:
        name, new = update["name"], update["afterOid"]
        old = repo.id(name) or _NULL
        if update.get("beforeOid", old) != old:
            raise Refused(422, f"{name} is at {old} but expected {update['beforeOid']}")
        check_update(repo, name, None if new == _NULL else new, update.get("force"))
        script += f"update {name} {new} {old}\n"
    repo.git("update-ref", "--stdin", stdin=script)
    return {"updateRefs": {"clientMutationId": None}}
