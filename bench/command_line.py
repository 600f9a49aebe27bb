"""Times `pinion sh`, which is the kernel on this machine's CPython, beside the machine's own Bash and GNU tools."""

import os
import subprocess
import sys
import tempfile
from time import perf_counter

from bench import figures, inputs, shells
from bench.workloads import Workload, discover, no_files
from pinion import layout

SHELLS = (["bash"], [sys.executable, "-m", "pinion", "sh"])
ENVIRONMENT = {**os.environ, **shells.ENVIRONMENT, "PYTHONPATH": str(layout.ROOT)}
GROUP = "scripts"
START = Workload("start and exit", "echo ready", 1)
PIPED = Workload(
    "a log on standard input", "cut -d' ' -f3,4 | sort | uniq -c | sort -rn | head", 200_000, inputs.log
)


def _run(shell: list[str], workload: Workload, given: bytes) -> tuple[float, bytes]:
    command = [*shell, "-c", f"N={workload.size}\n{workload.script}"]
    with tempfile.TemporaryDirectory() as directory:
        start = perf_counter()
        done = subprocess.run(command, input=given, cwd=directory, env=ENVIRONMENT, stdout=subprocess.PIPE)
        return (perf_counter() - start) * 1000, done.stdout


def compare(rounds: int) -> bool:
    """Each run is a new process. Tells whether Pinion's output was right in all of them."""
    right = True
    figures.heading("`pinion sh -c`", "Size", "Bash", "Pinion")
    for workload in (START, PIPED, *(each for each in discover()[GROUP] if each.files is no_files)):
        given = "".join(workload.files(workload.size).values()).encode()
        runs = [[_run(shell, workload, given) for shell in SHELLS] for _ in range(rounds + 1)][1:]
        same = all(theirs[1] == ours[1] for theirs, ours in runs)
        bash, pinion = (figures.spread([time for time, _ in each], " ms") for each in zip(*runs, strict=True))
        figures.row(workload.name, f"{workload.size:,}", bash, pinion if same else "fails")
        right &= same
    return right
