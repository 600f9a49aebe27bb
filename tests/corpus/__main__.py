"""python -m tests.corpus DIR: run the cases and print the pass rate of each file."""

import argparse
import difflib
import re
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

from tests.corpus.cases import load


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.corpus", description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--suite", action="append", help="only this file, such as awk (may repeat)")
    parser.add_argument("--id", default="", help="only cases whose id matches this regular expression")
    parser.add_argument(
        "--script", default="", help="only cases whose script matches this regular expression"
    )
    parser.add_argument("--only", type=Path, help="only the ids listed in this file")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="explain the first N failures")
    parser.add_argument("--failures", type=Path, help="write the ids that fail to this file")
    parser.add_argument("--known", type=Path, help="succeed only if exactly the ids in this file fail")
    parser.add_argument("--browser", action="store_true", help="run in Chromium instead of on CPython")
    return parser.parse_args()


def select(options):
    only = set(options.only.read_text().split()) if options.only else None
    return [
        case
        for case in load(options.directory)
        if case.suite in (options.suite or [case.suite])
        and re.search(options.id, case.id)
        and re.search(options.script, case.script)
        and (only is None or case.id in only)
    ]


def explain(case, outcome):
    lines = difflib.unified_diff(case.stdout.split("\n"), outcome.stdout.split("\n"), n=1, lineterm="")
    print(f"=== {case.id}: status {outcome.status}, expected {case.status}\n{case.script[-1500:].rstrip()}")
    print("--- expected (-) and ours (+)", *list(lines)[2:24], sep="\n")
    if outcome.stderr:
        print("--- stderr", outcome.stderr[-700:].rstrip(), sep="\n")


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    options = parse_arguments()
    cases = select(options)
    known = set(options.known.read_text().split()) if options.known else set()
    runner = import_module("tests.corpus.browser" if options.browser else "tests.corpus.cpython")
    failed, shown = [], 0
    for case, outcome in zip(cases, runner.run(cases), strict=True):
        if not outcome.passes(case):
            failed.append(case)
            if case.id not in known and (options.known or shown < options.show):
                shown += 1
                explain(case, outcome)
    totals, failures = Counter(case.suite for case in cases), Counter(case.suite for case in failed)
    for suite, total, bad in [
        *((s, n, failures[s]) for s, n in totals.items()),
        ("all", len(cases), len(failed)),
    ]:
        print(f"{suite:10} {total - bad:5} of {total:5}  {(total - bad) / max(total, 1):.1%}")
    ids = {case.id for case in failed}
    if options.failures:
        options.failures.write_text("".join(f"{name}\n" for name in sorted(ids)))
    for name in sorted(known.intersection(case.id for case in cases) - ids):
        print(f"{name} passes now: remove it from {options.known}")
    return int(not cases or ids != known.intersection(case.id for case in cases))


sys.exit(main())
