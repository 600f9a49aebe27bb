"""The words that a completion specification yields: its actions, word list, function and command."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from stat import S_IFDIR, S_IFLNK

from kernel.signals import NAMES
from userland.glob import compile_pattern, escape
from userland.printf.quoting import single_quote
from userland.shell import builtins
from userland.shell.errors import ShellError
from userland.shell.execution.functions import call_function
from userland.shell.expansion.code import value_of
from userland.shell.expansion.globbing import expand_globs
from userland.shell.expansion.tilde import tilde_directory
from userland.shell.expansion.word import fields_piece, list_code
from userland.shell.interactive.session import Specification
from userland.shell.interactive.words import KEYWORDS
from userland.shell.options import SET_OPTIONS, SHOPT_OPTIONS
from userland.shell.state import Shell
from userland.shell.variables.values import ARRAY, EXPORT

_LEADING_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})(?=/)")


def _variables(sh: Shell, attribute: int = 0) -> list[str]:
    return [name for name in sorted(sh.values) if not attribute or sh.flags.get(name, 0) & attribute]


def _jobs(sh: Shell, state: str = "") -> list[str]:
    jobs = sh.job_table.jobs if sh.job_table else []
    return [job.text.split()[0] for job in reversed(jobs) if job.state.startswith(state)]


def _help_topics(_: Shell) -> Iterable[str]:
    from userland.shell.builtins.manual import topics

    return sorted(topics())


# In the order in which Bash lists them.
_LISTS: dict[str, Callable[[Shell], Iterable[str]]] = {
    "alias": lambda sh: sorted(sh.aliases),
    "arrayvar": lambda sh: _variables(sh, ARRAY),
    "builtin": lambda _: sorted(builtins.BUILTINS),
    "disabled": lambda sh: sorted(sh.settings.disabled_builtins),
    "enabled": lambda sh: sorted(set(builtins.BUILTINS) - sh.settings.disabled_builtins),
    "export": lambda sh: _variables(sh, EXPORT),
    "function": lambda sh: sorted(sh.functions),
    "helptopic": _help_topics,
    "hostname": lambda _: ["localhost"],
    "job": _jobs,
    "keyword": lambda _: KEYWORDS,
    "running": lambda sh: _jobs(sh, "Running"),
    "setopt": lambda _: SET_OPTIONS,
    "shopt": lambda _: SHOPT_OPTIONS,
    "signal": lambda _: ["EXIT", *("SIG" + name for name in NAMES.values()), "DEBUG", "ERR", "RETURN"],
    "stopped": lambda sh: _jobs(sh, "Stopped"),
    "variable": _variables,
    "user": lambda _: ["user"],
    "group": lambda _: ["user"],
    "service": lambda _: [],
}
ACTIONS = (*_LISTS, "command", "file", "directory")


@dataclass(slots=True)
class Place:
    """Where completion was asked for."""

    word: str
    command: str = "compgen"
    previous: str = ""
    line: str = ""
    point: int = 0
    words: list[str] = field(default_factory=list)
    index: int = -1


async def command_names(sh: Shell) -> dict[str, None]:
    """Everything that can start a command, in order."""
    names = [name for action in ("alias", "keyword", "function", "enabled") for name in _LISTS[action](sh)]
    for directory in (sh.get("PATH") or "").split(":"):
        try:
            entries = await sh.task.fs.scan(directory or ".")
        except OSError:
            continue
        names += (name for name, stat in entries.items() if stat.mode & 0o100 and not stat.is_dir)
    return dict.fromkeys(names)


def real_path(sh: Shell, path: str) -> str:
    """A path as typed, with a leading `~` or variable replaced. Nothing is run."""
    if variable := _LEADING_VARIABLE.match(path):
        return (sh.get(variable[1] or variable[2]) or "") + path[variable.end() :]
    head, slash, rest = path.partition("/")
    return tilde_directory(sh, head[1:]) + slash + rest if head.startswith("~") else path


async def paths(sh: Shell, prefix: str) -> dict[str, bool]:
    """The paths that start with `prefix`, each with whether it is a directory."""
    stem = prefix.rpartition("/")[2]
    shown = prefix.removesuffix(stem)
    directory = real_path(sh, shown)
    try:
        entries = await sh.task.fs.list(directory or ".")
    except OSError:
        return {}
    found = {}
    for name, kind in entries.items():
        if name.startswith(stem):
            target = await sh.task.fs.try_stat(directory + name) if kind == S_IFLNK else None
            found[shown + name] = target.is_dir if target else kind == S_IFDIR
    return found


async def generate(sh: Shell, specification: Specification, place: Place) -> list[str]:
    actions, values, word = specification.actions, specification.values, place.word
    found = [name for action, names in _LISTS.items() if action in actions for name in names(sh)]
    found += await command_names(sh) if "command" in actions else ()
    found = [name for name in found if name.startswith(word)]
    found += await paths(sh, word) if "file" in actions else ()
    found += await _directories(sh, word) if "directory" in actions else ()
    if "G" in values:
        pattern = re.sub(r"""[\s"'$`;&<>{}]""", r"\\\g<0>", values["G"])
        matches = await expand_globs(sh, await _expand(sh, [pattern]))
        found += [path for path in matches if await sh.task.fs.try_stat(path, follow=False)]
    if "W" in values:
        ifs = sh.get("IFS")
        listed = await _expand(sh, _split(values["W"], " \t\n" if ifs is None else ifs))
        found += [str(name) for name in listed if name.startswith(word)]
        sh.has_globs = False
    if "F" in values or "C" in values:
        found += await _ask_shell_code(sh, values, place)
    if pattern := values.get("X", ""):
        keeps = pattern.startswith("!") and not pattern.startswith("!(")
        pattern = re.sub(r"\\?&", lambda match: escape(word) if match[0] == "&" else "&", pattern[keeps:])
        found = [name for name in found if _matches(sh, name, pattern) == keeps]
    found = [values.get("P", "") + name + values.get("S", "") for name in found]
    if "plusdirs" in specification.options or (not found and "dirnames" in specification.options):
        found += await _directories(sh, word)
    return found


def _matches(sh: Shell, name: str, pattern: str) -> bool:
    return bool(compile_pattern(pattern, extglob="extglob" in sh.options).matches(name))


async def _directories(sh: Shell, prefix: str) -> list[str]:
    return [path for path, is_directory in (await paths(sh, prefix)).items() if is_directory]


async def _expand(sh: Shell, words: list[str]) -> list[str]:
    fields: list[str] = await value_of(list_code(list(map(fields_piece, words))), sh)
    return fields


def _split(text: str, separators: str) -> list[str]:
    """Split a word list where a separator stands outside quotes and substitutions."""
    words, depth = [""], 0
    for piece in re.findall(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\$[({]|.""", text, re.DOTALL):
        if piece in ("$(", "${") or (depth and piece in ("(", "{")):
            depth += 1
        elif depth and piece in (")", "}"):
            depth -= 1
        if not depth and len(piece) == 1 and piece in separators:
            words.append("")
        else:
            words[-1] += piece
    return list(filter(None, words))


async def _ask_shell_code(sh: Shell, values: dict[str, str], place: Place) -> list[str]:
    arguments, found = [place.command, place.word, place.previous], []
    variables = {
        "COMP_LINE": place.line,
        "COMP_POINT": place.point,
        "COMP_CWORD": place.index,
        "COMP_TYPE": 9,
    }
    sh.scopes.append({})
    try:
        for name in (*variables, "COMP_WORDS", "COMPREPLY"):
            sh.hide(sh.scopes[-1], name)
        for name, value in variables.items():
            sh.assign(name, str(value))
            sh.set_flags(name, EXPORT)
        sh.assign_array("COMP_WORDS", place.words)
        if "F" in values:
            if values["F"] not in sh.functions:
                raise ShellError(f"function `{values['F']}' not found")
            await call_function(sh, sh.functions[values["F"]], arguments, tested=True)
            found += sh.elements("COMPREPLY")
        if "C" in values:
            output = await sh.substitute(" ".join([values["C"], *map(single_quote, arguments)]))
            found += filter(None, output.split("\n"))
    finally:
        sh.leave_scope()
    return found
