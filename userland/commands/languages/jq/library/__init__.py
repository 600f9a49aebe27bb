"""jq's builtins. A signature, such as `map/1`, is a form, a definition in jq, or a Python function."""

from collections.abc import Iterator, Mapping
from functools import partial
from importlib import import_module

from userland.commands.languages.jq.library.forms import FORMS
from userland.commands.languages.jq.library.native import Native, NativeLike
from userland.commands.languages.jq.library.prelude import DEFINITIONS
from userland.commands.languages.jq.machine import Runtime
from userland.commands.languages.jq.parser import parse
from userland.commands.languages.jq.syntax import Function

__all__ = ["FORMS", "defined_in_jq", "native"]

_MODULES = ("containers", "strings", "outside", "mathematics", "matching", "dates")


def _tables() -> Iterator[Mapping[str, NativeLike]]:
    """Each is imported only when the ones before it lack a name."""
    return (import_module(f"{__name__}.{module}").FUNCTIONS for module in _MODULES)


def defined_in_jq(signature: str) -> Function | None:
    source = DEFINITIONS.get(signature)
    return parse(source, "<builtin>").functions[0] if source else None


def _public_signatures(_: object) -> list[str]:
    signatures = {"builtins/0"}.union(FORMS, DEFINITIONS, *_tables())
    return sorted(signature for signature in signatures if signature[0] != "_")


def native(signature: str, runtime: Runtime) -> Native | None:
    if signature == "builtins/0":
        return Native(_public_signatures)
    for table in _tables():
        if found := table.get(signature):
            if not isinstance(found, Native):
                return Native(found)
            return Native(partial(found.function, runtime), found.kind) if found.needs_runtime else found
    return None
