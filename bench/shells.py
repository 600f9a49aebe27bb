"""Times the workloads through `exec`, beside just-bash and Bashkit, checking every output against Bash."""

import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Page

from bench import figures
from bench.workloads import Workload
from pinion.site.output import write_tree
from pinion.site.toolchain import Toolchain

PEERS = ("just-bash", "bashkit")
DIRECTORY = "/home/user/work"
ENVIRONMENT = {"LC_ALL": "C.UTF-8", "TZ": "UTC"}
LIMIT = re.compile("resource limit|file limit")
"""BashKit has limits that cannot be lifted. To count them as failures would flatter Pinion."""


@dataclass(frozen=True)
class Result:
    times: list[float]
    """In milliseconds. The first run is apart from the rest: it imports and compiles."""
    fault: str

    @property
    def median(self) -> float:
        return statistics.median(self.times[1:])

    def __str__(self) -> str:
        return "fails" if self.fault else f"{self.median:.1f}"


def peer_files(tools: Toolchain) -> dict[str, bytes]:
    """Install and bundle the peers, and return the files to serve beside the site."""
    here = Path(__file__).parent
    if not (here / "node_modules").exists():
        tools.run("npm", "ci", "--prefix", here, "--ignore-scripts", "--omit=optional")
    with tools.scratch() as scratch:
        tools.run("node", here / "bundle.mjs", Path(scratch, "engines.js"))
        engines = Path(scratch, "engines.js").read_bytes()
    wasm = here / "node_modules/@everruns/bashkit-wasm/bashkit_wasm_bg.wasm"
    return {"engines.js": engines, "assets/bashkit.wasm": wasm.read_bytes()}


def real_output(workload: Workload, files: Mapping[str, str], env: Mapping[str, str]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        write_tree(Path(directory), {name: text.encode() for name, text in files.items()})
        for script in (workload.prepare, workload.script):
            done = subprocess.run(
                ["bash", "-c", script],
                cwd=directory,
                env={"PATH": os.environ["PATH"], **env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
            )
    return done.stdout.decode(errors="replace")


def measure(page: Page, workload: Workload, size: int, names: list[str], rounds: int) -> dict[str, Result]:
    files = workload.files(size)
    env = {**ENVIRONMENT, "N": str(size)}
    job = {
        "names": names,
        "rounds": rounds,
        # A subshell keeps one round's variables from the next.
        "script": f"(\n{workload.script}\n)",
        "prepare": workload.prepare,
        "expected": real_output(workload, files, env),
        "files": {f"{DIRECTORY}/{name}": text for name, text in files.items()},
        "cwd": DIRECTORY if files else "/home/user",
        "env": env,
    }
    page.reload()  # One workload's garbage, or a peer's crash, must not fall on the next.
    page.evaluate("import('./engines.js').then(() => {})")
    results = page.evaluate("job => measure(job)", json.dumps(job))
    return {name: Result(**result) for name, result in results.items()}


@dataclass
class Tally:
    """The figures of each case, by its label."""

    repeated: dict[str, float] = field(default_factory=dict)
    first: dict[str, float] = field(default_factory=dict)
    growth: dict[str, float] = field(default_factory=dict)
    """The time at full size, over the time at a tenth of it."""
    faults: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, label: str, results: Mapping[str, Result]) -> str:
        """Return the speed-up against the faster peer whose output is right."""
        self.faults += [(name, label, result.fault) for name, result in results.items() if result.fault]
        ours, right = results["pinion"], [results[name] for name in PEERS if not results[name].fault]
        if ours.fault or not right or any(LIMIT.search(result.fault) for result in results.values()):
            return ""
        ratios = figures.ratios(min(right, key=lambda result: result.median).times[1:], ours.times[1:])
        self.repeated[label] = statistics.median(ratios)
        self.first[label] = min(result.times[0] for result in right) / ours.times[0]
        return figures.spread(ratios, "x", 2)

    def summarise(self, title: str) -> None:
        for kind, speedups in (("later runs", self.repeated), ("first run", self.first)):
            if speedups:
                worst, slow = min(speedups, key=speedups.__getitem__), sum(x < 0.5 for x in speedups.values())
                print(
                    f"- {title}, {kind}, {len(speedups)} cases: geometric mean "
                    f"{statistics.geometric_mean(speedups.values()):.2f}x; {slow} below 0.5x; "
                    f"lowest {speedups[worst]:.2f}x ({worst})."
                )
        if self.growth:
            worst = max(self.growth, key=self.growth.__getitem__)
            print(
                f"- {title}: ten times the input takes at most {self.growth[worst]:.1f} times as long ({worst})."
            )


def compare(page: Page, title: str, workloads: Sequence[Workload], rounds: int, durable: bool) -> bool:
    """Print a table of the workloads, and tell whether Pinion's output was right in all of them."""
    names, tally = ["pinion", *(["durable"] if durable else []), *PEERS], Tally()
    figures.heading("Workload", "Size", *(f"{name}, ms" for name in names), "First run, ms", "Speed-up")
    for workload in workloads:
        times = []
        for size in (max(1, workload.size // 10), workload.size):
            results = measure(page, workload, size, names, rounds)
            speedup, ours = tally.add(f"{workload.name} at {size:,}", results), results["pinion"]
            first = "" if ours.fault else f"{ours.times[0]:.1f}"
            times += [] if ours.fault else [ours.median]
            figures.row(workload.name, f"{size:,}", *(str(results[name]) for name in names), first, speedup)
        if len(times) == 2:
            tally.growth[workload.name] = times[1] / times[0]
    print()
    tally.summarise(title)
    for name, label, fault in tally.faults:
        print(f"- {name}, {label}: {' '.join(fault.split())}")
    return all(name in PEERS for name, _, _ in tally.faults)
