"""The interpreter that packages are for, which is the sandbox's and not the one that runs this code."""

from collections.abc import Iterable
from functools import cache, lru_cache

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags

from userland.packages.environment import PYTHON_VERSION, SHORT_VERSION
from userland.packages.errors import PackageError

PLATFORM = "pyemscripten_2026_0_wasm32"
_OLDER_SPELLINGS = ("pyodide_2026_0_wasm32", "emscripten_5_0_3_wasm32")
MARKERS = {
    "implementation_name": "cpython",
    "implementation_version": PYTHON_VERSION,
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_release": "5.0.3",
    "platform_system": "Emscripten",
    "platform_version": "#1",
    "python_full_version": PYTHON_VERSION,
    "python_version": SHORT_VERSION,
    "sys_platform": "emscripten",
}


@cache
def _ranks() -> dict[Tag, int]:
    version = tuple(map(int, SHORT_VERSION.split(".")))
    interpreter, platforms = "cp" + SHORT_VERSION.replace(".", ""), [PLATFORM, *_OLDER_SPELLINGS]
    tags = [
        *cpython_tags(version, [interpreter], platforms),
        *compatible_tags(version, interpreter, platforms),
    ]
    return {tag: rank for rank, tag in enumerate(reversed(tags), 1)}


def rank(tags: Iterable[Tag]) -> int:
    """How well a wheel fits: higher is better, and 0 is not at all."""
    ranks = _ranks()
    return max((ranks.get(tag, 0) for tag in tags), default=0)


def applies(marker: Marker | None, extra: str = "") -> bool:
    try:
        return marker is None or marker.evaluate({**MARKERS, "extra": extra})
    except (UndefinedComparison, UndefinedEnvironmentName) as failure:
        raise PackageError(f"The marker {marker} cannot be evaluated: {failure}") from None


@lru_cache(maxsize=256)
def supports(requires_python: str) -> bool:
    """As in pip, a Requires-Python that makes no sense excludes nothing."""
    try:
        return SpecifierSet(requires_python).contains(PYTHON_VERSION)
    except InvalidSpecifier:
        return True
