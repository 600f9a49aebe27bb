"""Workloads for grep, sed and diff."""

from bench import inputs
from bench.workloads import Workload


def two_versions(lines: int) -> dict[str, str]:
    """`old` and `new`, which differ in about one line in a hundred."""
    old = inputs.log(lines)["app.log"].splitlines(keepends=True)
    new = [line.upper() if n % 150 == 0 else line for n, line in enumerate(old) if n % 333]
    return {"old": "".join(old), "new": "".join(new)}


WORKLOADS = [
    Workload("grep count", "grep -c ERROR app.log", 50_000, inputs.log),
    Workload("grep expression", "grep -E '(PUT|DELETE) /api/[a-z]+/[0-9]+ 5' app.log", 50_000, inputs.log),
    Workload("grep parts", r"grep -oE '[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+' app.log | wc -l", 50_000, inputs.log),
    Workload("grep words, not ASCII", "grep -inw café words.txt", 50_000, inputs.foreign_prose),
    Workload("grep tree", r"grep -rhnE 'def [a-z_]+\(self' src | sort", 1_000, inputs.source_tree),
    Workload("sed substitute", "sed 's/api/v2/' app.log", 50_000, inputs.log),
    Workload("sed groups", r"sed -E 's/^([0-9]+)-([0-9]+)-([0-9]+)/\3.\2.\1/' app.log", 50_000, inputs.log),
    Workload("sed ranges", "sed -n '/ERROR/,/WARN/{/GET/p}' app.log", 50_000, inputs.log),
    Workload(
        "sed in place",
        "sed -i 's/self/this/g' src/*/*/*.py; cat src/pkg0/sub0/mod0.py",
        500,
        inputs.source_tree,
        prepare="sed -i 's/this/self/g' src/*/*/*.py",
    ),
    Workload("diff", "diff -u old new | tail -n +3", 20_000, two_versions),
]
