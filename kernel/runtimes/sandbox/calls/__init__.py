"""Every system call, by name. docs/sandbox.md describes them."""

from types import MappingProxyType

from kernel.runtimes.sandbox.calls import (
    descriptors,
    javascript,
    network,
    paths,
    polling,
    processes,
    terminals,
)
from kernel.runtimes.sandbox.table import Call

CALLS = MappingProxyType(
    {
        name.removesuffix("_"): value
        for module in (descriptors, javascript, network, paths, polling, processes, terminals)
        for name, value in vars(module).items()
        if isinstance(value, Call)
    }
)
