"""A corpus is a directory of .jsonl files, with one case a line."""

import json
from dataclasses import dataclass

DIRECTORY = "/tmp/case"
SCRIPT = "/tmp/script.sh"
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "TZ": "UTC", "HOME": DIRECTORY}
SECONDS = 10


@dataclass(frozen=True)
class Case:
    suite: str
    id: str
    script: str
    stdout: str
    status: int


@dataclass(frozen=True)
class Outcome:
    stdout: str
    stderr: str
    status: int

    def passes(self, case):
        return (self.stdout, self.status) == (case.stdout, case.status)


def load(directory):
    cases = []
    for path in sorted(directory.glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            fields = json.loads(line)
            cases.append(Case(path.stem, fields["id"], fields["script"], fields["stdout"], fields["status"]))
    return cases
