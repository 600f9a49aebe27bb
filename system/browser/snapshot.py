"""What goes into a memory snapshot of the interpreter, and what must be renewed after one is restored."""

import gc
import importlib
import pkgutil
import random
import sys
from contextlib import suppress

PACKAGES = {
    "page": ("app", "panels", "system"),
    "kernel": ("kernel", "userland", "agent", "system"),
}
# A snapshot cannot hold JavaScript objects, so modules that import these are left for start-up.
JAVASCRIPT_MODULES = ("js", "pyodide_js", "pyscript", "polyscript")


def prepare(place: str) -> None:
    """Import all of Pinion's code for `place` that can be imported, with the libraries that it needs."""
    present = {name: sys.modules[name] for name in JAVASCRIPT_MODULES if name in sys.modules}
    sys.modules.update(dict.fromkeys(JAVASCRIPT_MODULES))  # type: ignore[arg-type]  # None bars the import.
    for package in PACKAGES[place]:
        _import_tree(package)
    if place == "kernel":
        from userland.shell.hot.rehearsal import rehearse

        rehearse()
    for name in JAVASCRIPT_MODULES:
        del sys.modules[name]
    sys.modules.update(present)
    gc.collect()
    gc.freeze()


def _import_tree(name: str) -> None:
    with suppress(ImportError):
        module = importlib.import_module(name)
        for child in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
            _import_tree(child.name)


def resume() -> None:
    random.seed()
