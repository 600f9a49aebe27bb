"""`.mailmap`: the names and addresses by which people want to be shown."""

import re
from dataclasses import replace

from userland.git.objects import Commit, Signature
from userland.git.repository import Repository

_LINE = re.compile(r"(?m)^(?!#)([^<\n]*)<([^>\n]*)>(?:([^<\n#]*)<([^>\n]*)>)?")


class Mailmap:
    def __init__(self, text: str) -> None:
        self._people: dict[tuple[str, str], tuple[str, str]] = {}
        for name, email, old_name, old_email in _LINE.findall(text):
            key = (old_email or email).lower(), old_name.strip().lower()
            known = self._people.get(key, ("", ""))
            self._people[key] = name.strip() or known[0], email if old_email else known[1]

    def person(self, who: Signature) -> Signature:
        email = who.email.lower()
        proper = self._people.get((email, who.name.lower())) or self._people.get((email, ""))
        return replace(who, name=proper[0] or who.name, email=proper[1] or who.email) if proper else who

    def commit(self, commit: Commit) -> Commit:
        if not self._people:
            return commit
        return replace(commit, author=self.person(commit.author), committer=self.person(commit.committer))


async def read_mailmap(repo: Repository) -> Mailmap:
    return Mailmap("" if repo.bare else await repo.work.directory.text(".mailmap"))
