"""Between commits and tags as git stores them and as GitHub's JSON describes them.

The JSON gives times in UTC and trims messages, but an id covers the offsets and every byte. So the missing
parts are searched for, until the id comes out right.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import product
from typing import Any

from kernel.task import Task
from kernel.text import decode, encode
from userland.git.objects import Commit, Signature, Tag, format_commit, format_tag, hash_object
from userland.git.remote.github.api import id_of

_IN_USE = (
    "+0000 +0100 +0200 -0700 -0800 -0400 -0500 +0800 +0530 +0300 +0900 -0600 -0300 +1000 +1100 +1200 +1300 +0700 "
    "+0400 +0500 +0600 -0200 -0100 -0900 -1000 -1100 -1200 +1400 +0330 +0430 +0545 +0630 +0845 +0930 +1030 +1245 "
    "+1345 -0230 -0330 -0430 -0930 -0000"
)
_ENDINGS = ("\n", "", "\n\n")


def _signature(person: Any) -> Signature:
    when = datetime.fromisoformat(person["date"])
    return Signature(person["name"], person["email"], int(when.timestamp()), f"{when:%z}" or "+0000")


def person_json(who: Signature) -> dict[str, str]:
    when = datetime.fromtimestamp(who.time, timezone(timedelta(seconds=who.offset)))
    return {"name": who.name, "email": who.email, "date": when.isoformat()}


def commit_json(commit: Commit, data: bytes, parents: list[str]) -> dict[str, object]:
    body: dict[str, object] = {"message": commit.message, "tree": commit.tree, "parents": parents}
    body |= {"author": person_json(commit.author), "committer": person_json(commit.committer)}
    signed = re.search(r"\ngpgsig (.*(?:\n .*)*)", decode(data).partition("\n\n")[0])
    if signed and tuple(parents) == commit.parents:
        body["signature"] = signed[1].replace("\n ", "\n")
    return body


def tag_json(tag: Tag, target: str) -> dict[str, object]:
    body: dict[str, object] = {"tag": tag.name, "message": tag.message, "object": target, "type": tag.kind}
    return body | ({"tagger": person_json(tag.tagger)} if tag.tagger else {})


def commit_from(record: Any) -> Commit:
    """As the JSON has it. Lists of commits nest some fields that a single commit has at the top."""
    inner = record.get("commit", record)
    author, committer = _signature(inner["author"]), _signature(inner["committer"])
    parents = tuple(map(id_of, record["parents"]))
    return Commit(id_of(record), id_of(inner["tree"]), parents, author, committer, inner["message"])


def _signed(record: Any) -> tuple[str, str] | None:
    proof = record.get("commit", record).get("verification") or {}
    return (proof["payload"], proof["signature"]) if proof.get("payload") and proof.get("signature") else None


class Rebuilder:
    """Each method gives the exact bytes or, failing that, the nearest thing to them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._zones = _IN_USE.split()

    async def commit(self, record: Any) -> bytes:
        commit = commit_from(record)
        if signed := _signed(record):
            head, _, message = signed[0].partition("\n\n")
            for signature in (signed[1], signed[1].removesuffix("\n"), signed[1] + "\n"):
                folded = signature.replace("\n", "\n ")
                if (
                    hash_object("commit", data := encode(f"{head}\ngpgsig {folded}\n\n{message}"))
                    == commit.id
                ):
                    return data
        plain = format_commit(commit.tree, commit.parents, commit.author, commit.committer, "")
        start, middle, _ = re.split(rb"(?m)[-+][0-9]{4}$", plain, maxsplit=2)
        message = commit.message
        for ending, (first, second) in self._guesses():
            if self._task.due():
                await self._task.pause()
            data = b"%b%b%b%b\n\n%b" % (
                start,
                first.encode(),
                middle,
                second.encode(),
                encode(message + ending),
            )
            if hash_object("commit", data) == commit.id:
                self._zones = list(dict.fromkeys([first, second, *self._zones]))  # Neighbours tend to agree.
                return data
        return plain + encode(message.rstrip("\n") + "\n")

    def _guesses(self) -> Iterator[tuple[str, tuple[str, str]]]:
        yield from product(_ENDINGS, zip(self._zones, self._zones, strict=True))
        for ending in _ENDINGS:
            yield from ((ending, (first, second)) for second in self._zones for first in self._zones)

    def tag(self, record: Any) -> bytes:
        if (signed := _signed(record)) and hash_object("tag", data := encode("".join(signed))) == record[
            "sha"
        ]:
            return data
        who = _signature(record["tagger"]) if record.get("tagger") else Signature("unknown", "", 0)
        tag = Tag(id_of(record["object"]), record["object"]["type"], record["tag"], who, record["message"])
        for ending, zone in product(_ENDINGS, self._zones):
            data = format_tag(replace(tag, tagger=replace(who, zone=zone), message=tag.message + ending))
            if hash_object("tag", data) == record["sha"]:
                return data
        return format_tag(tag)
