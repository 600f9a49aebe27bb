"""The benchmark's workloads. Every other module here lists its own in `WORKLOADS`.

    WORKLOADS = [
        Workload("grep count", "grep -c ERROR app.log", files=inputs.log, size=50_000),
        Workload("count up", "for ((i = 0; i < N; i++)); do :; done; echo $i", size=9_000),
    ]

A script starts in a fresh directory that holds its files, with `$N` set to the size. Each workload runs
at its size and at a tenth of it. Standard output must equal that of real Bash with GNU tools in the
C.UTF-8 locale, so sort whatever depends on directory order. It must also show that the work was
done, or a shell in which `prepare` fails would win. Aim for 20 to 200 ms at full size.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass

RESTAMP = 'echo >> runs; sed "s/STAMP/$(wc -l < runs)/g" template.sh > new.sh'
"""As `prepare`, makes a `new.sh` that no shell has seen, so that none can have kept it compiled."""


def no_files(size: int) -> Mapping[str, str]:
    return {}


@dataclass(frozen=True)
class Workload:
    name: str
    script: str
    size: int
    """Lines, files or turns: passed to `files`, and seen by the scripts as `$N`."""
    files: Callable[[int], Mapping[str, str]] = no_files
    """Makes the input for a size, as text by relative path. `bench.inputs` has the shared ones."""
    prepare: str = ""
    """Runs untimed before each run, to undo what `script` changed."""


def discover() -> dict[str, list[Workload]]:
    """Return the workloads of each group."""
    return {
        module.name: importlib.import_module(f"{__name__}.{module.name}").WORKLOADS
        for module in pkgutil.iter_modules(__path__)
    }
