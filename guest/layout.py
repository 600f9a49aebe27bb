"""Where this Python is and what it imports from: `sys.executable`, the prefixes and `sys.path`."""

import _testcapi
import os
import shutil
import site
import sys
import sysconfig

PREFIX = "/usr"
LIBRARY = f"{PREFIX}/lib/python3.14"
# CPython has these before it looks at the path, so nobody's file can take their place.
_ALWAYS_LOADED = frozenset(
    {*sys.builtin_module_names, "abc", "codecs", "encodings", "io", "os", "site", "stat"}
)


def relocate_frozen_modules() -> None:
    """Pyodide starts in the belief that their sources are in a zip file."""
    for module in list(sys.modules.values()):
        state = getattr(getattr(module, "__spec__", None), "loader_state", None)
        if state and state.filename:
            module.__file__ = state.filename = state.filename.replace("/lib/python314.zip", LIBRARY)


def arrange(command: str) -> None:
    executable = os.path.abspath(
        command if "/" in command else shutil.which(command) or f"{PREFIX}/bin/python"
    )
    if os.path.basename(executable) == "sqlite3":
        executable = f"{PREFIX}/bin/python"
    prefix = _virtual_environment(executable) or PREFIX
    given = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH", "")
    extra = [os.path.abspath(entry) for entry in given.split(":")] if given else []
    settings = {
        "executable": executable,
        "base_executable": executable if prefix == PREFIX else f"{PREFIX}/bin/python",
        "prefix": prefix,
        "exec_prefix": prefix,
        "base_prefix": PREFIX,
        "base_exec_prefix": PREFIX,
        "stdlib_dir": LIBRARY,
    }
    for name, value in settings.items():
        _testcapi.config_set(name, value)
    sys.path[:] = [*extra, LIBRARY]
    sys.path_importer_cache.clear()
    _enable_user_site()
    if not sys.flags.no_site:
        site.main()
    _find_shared_libraries()
    _make_way([*extra, *_script_directory()])


def _virtual_environment(executable: str) -> str | None:
    directory = os.path.dirname(executable)
    if directory == f"{PREFIX}/bin":
        return None
    above = os.path.dirname(directory)
    return above if any(os.path.isfile(f"{place}/pyvenv.cfg") for place in (directory, above)) else None


def _enable_user_site() -> None:
    """The standard library takes it that Emscripten has no home directories."""
    base = os.environ.get("PYTHONUSERBASE") or os.path.expanduser("~/.local")
    site.PREFIXES[:] = [sys.prefix]
    site.USER_BASE, site.USER_SITE, site.ENABLE_USER_SITE = base, None, None
    schemes = vars(sysconfig)["_INSTALL_SCHEMES"]
    schemes["posix_user"] = {
        name: path.replace("{installed_", "{").replace("{platbase}", "{base}").replace("{base}", "{userbase}")
        for name, path in schemes["posix_prefix"].items()
    }
    vars(sysconfig).update(_HAS_USER_BASE=True, _getuserbase=lambda: base, _CONFIG_VARS_INITIALIZED=False)
    vars(sysconfig)["_CONFIG_VARS"] = None


def _find_shared_libraries() -> None:
    """Only the C library sees this variable: children get `os.environ`."""
    places = [f"{entry}/.libs" for entry in sys.path if entry.endswith("/site-packages")]
    os.putenv("LD_LIBRARY_PATH", ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *places])))


def _script_directory() -> list[str]:
    if sys.flags.safe_path:
        return []
    return ["." if sys.argv[0] in ("", "-", "-c", "-m") else os.path.dirname(sys.argv[0]) or "."]


def _make_way(directories: list[str]) -> None:
    """Forget the modules loaded ahead of time for which a user has their own, such as a `token.py`."""
    for directory in directories:
        try:
            names = os.listdir(directory)
        except OSError:
            continue
        for name in names:
            module = name.removesuffix(".py")
            if module not in sys.modules or module in _ALWAYS_LOADED or module == "__main__":
                continue
            if name != module or os.path.isfile(f"{directory}/{name}/__init__.py"):
                for loaded in [key for key in sys.modules if key.partition(".")[0] == module]:
                    del sys.modules[loaded]
