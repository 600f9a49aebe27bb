"""The benchmark's command line. It prints Markdown tables, and fails if Pinion's output is wrong."""

import argparse
import os
import platform
import sys

from bench import command_line, git, panels, shells, startup, storage
from bench.workloads import Workload, discover
from pinion import layout
from pinion.site import Site, current_site
from pinion.site.toolchain import Toolchain
from tests.browser import driver

SUITES = ("command-line", "startup", "git", "panels", "storage", *storage.PARTS)
FRESH = "fresh"


def choose_workloads(words: list[str]) -> dict[str, list[Workload]]:
    """The fresh batch is counted apart from those that Pinion was tuned with."""
    batches: dict[str, list[Workload]] = {}
    for group, members in discover().items():
        for workload in members:
            if any(word in (group, "shell") or word in workload.name for word in words):
                batches.setdefault("Fresh" if group == FRESH else "Tuned", []).append(workload)
    return batches


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    choices = f"{', '.join(SUITES)}, shell, a group, or part of a workload's name (default: everything)"
    parser.add_argument("only", nargs="*", help=choices)
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each case (default: 5)")
    parser.add_argument("--durable", action="store_true", help="also time a workspace on OPFS")
    options = parser.parse_args()
    wanted = options.only or [*SUITES, "shell"]
    batches = choose_workloads([word for word in wanted if word not in SUITES])
    if options.rounds < 1 or not (batches or set(SUITES).intersection(wanted)):
        parser.error("nothing to run")

    if "command-line" in wanted and not command_line.compare(options.rounds):
        return 1
    if wanted == ["command-line"]:
        return 0
    files = current_site().files
    tools = Toolchain(layout.ROOT)
    site = Site(
        files
        | storage.site_files()
        | startup.stock_files(tools)
        | shells.peer_files(tools)
        | git.peer_files(tools)
    )
    with driver.serving(site) as url, driver.chromium_on_disk() as context:
        version = context.browser.version if context.browser else ""
        print(f"Chromium {version}, {os.cpu_count()} cores, {platform.machine()}, {options.rounds} rounds")
        if "startup" in wanted:
            startup.compare(context, url, files, options.rounds)
        if "panels" in wanted:
            panels.compare(context, url, options.rounds)
        if not (batches or set(wanted) - {"startup", "panels"}):
            return 0
        page = context.new_page()
        driver.open_blank_page(page, url)
        driver.make_kernel_snapshot(page)
        right = [shells.compare(page, *batch, options.rounds, options.durable) for batch in batches.items()]
        stored = [part for part in storage.PARTS if {part, "storage"}.intersection(wanted)]
        right.append(storage.compare(page, files, stored, options.rounds))
        right.append("git" not in wanted or git.compare(page, options.rounds))
        return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
