"""What Tab offers: commands, options, paths and variables, or whatever `complete` has set up."""

import re
from dataclasses import replace

from userland import commands
from userland.shell.errors import ShellError
from userland.shell.interactive.candidates import Place, command_names, generate, paths, real_path
from userland.shell.interactive.matches import Matches
from userland.shell.interactive.session import Specification, session_of
from userland.shell.interactive.words import Role, Word, open_quote, scan, unquote
from userland.shell.state import Shell

DEFAULT, EMPTY, INITIAL = "-D", "-E", "-I"
"""The keys of the specifications for any other command, an empty line, and the command's name."""

_VARIABLE = re.compile(r"(?<!\\)\$(\{?)(\w*)\Z")
_AFTER_BREAK = re.compile(r"(?:[^=:\\]|\\.?)*\Z")
_WRAPPERS = ("command", "env", "exec", "nice", "nohup", "time", "timeout", "watch", "xargs")
_ACTIONS = {
    **dict.fromkeys(("cd", "pushd", "rmdir"), "directory"),
    **dict.fromkeys(("type", "which", "help", "hash"), "command"),
    **dict.fromkeys(("export", "unset", "readonly", "declare", "printenv"), "variable"),
    **dict.fromkeys(("alias", "unalias"), "alias"),
    "builtin": "builtin",
    "set": "setopt",
    "shopt": "shopt",
}


async def complete(sh: Shell, line: str, cursor: int) -> Matches:
    # A letter put at the cursor shows what kind of word would stand there.
    words = scan(line[:cursor] + "x")
    current = words[-1]
    typed = current.text[:-1]
    if current.role in (Role.COMMENT, Role.DOCUMENT):
        return Matches("", [])
    if (variable := _VARIABLE.search(typed)) and open_quote(typed) != "'":
        names = [name + "}" * len(variable[1]) for name in sorted(sh.values) if name.startswith(variable[2])]
        is_directory = len(names) == 1 and await paths(sh, f"{sh.get(names[0].rstrip('}')) or '-'}/")
        return Matches(
            variable[2], [name + "/" * bool(is_directory) for name in names], False, not open_quote(typed)
        )
    earlier = [word for word in words[:-1] if word.command == current.command]
    earlier = [word for word in earlier if word.role in (Role.COMMAND, Role.ARGUMENT)]
    if current.role in (Role.TARGET, Role.ASSIGNMENT) or (current.role is Role.ARGUMENT and not earlier):
        return await _files(sh, typed)
    name = unquote(earlier[0].text) if earlier else INITIAL if line else EMPTY
    known = session_of(sh).specifications
    specification = known.get(name) or known.get(name.rpartition("/")[2]) or (earlier and known.get(DEFAULT))
    if specification and "progcomp" in sh.options:
        matches = await _programmed(sh, specification, name, earlier, line, current)
        if matches.words or specification.options.isdisjoint(("default", "bashdefault")):
            return matches
    return await _usual(sh, [unquote(word.text) for word in earlier], typed)


async def _usual(sh: Shell, earlier: list[str], typed: str) -> Matches:
    stem = unquote(typed)
    while earlier and earlier[0] in _WRAPPERS and (earlier[1:] or not stem.startswith("-")):
        earlier = earlier[1:]
        while earlier and re.match(r"[-0-9]|\w+=", earlier[0]):
            earlier = earlier[1:]
    if not earlier:
        if "/" in stem or stem in (".", "..", "~"):
            return await _files(sh, typed)
        names = sorted(name for name in await command_names(sh) if name.startswith(stem))
        return Matches(typed, names) if names else await _files(sh, typed, directories_only=True)
    name = (sh.aliases.get(earlier[0], "").split() or earlier)[0].rpartition("/")[2]
    if stem.startswith("-") and "=" not in stem and "--" not in earlier:
        notes = {option: note for option, note in _options(name).items() if option.startswith(stem)}
        return Matches(typed, list(notes), quote=False, notes=notes)
    action = _ACTIONS.get(name, "file")
    if action in ("file", "directory") or "=" in stem:
        return await _files(sh, typed, directories_only=action == "directory")
    return Matches(typed, sorted(set(await generate(sh, Specification([action]), Place(stem)))))


def _options(name: str) -> dict[str, str]:
    """Each spelling of each option that a command declares, with its help."""
    place = commands.registry().get(name)
    if not place:
        return {}
    notes = {
        spelling + "=" * (takes == "required" and spelling.startswith("--")): option.help
        for option in commands.load(place).command.options
        for spelling, takes in option.names.items()
    }
    return notes | {"--help": notes.get("--help", "show help")}


async def _files(sh: Shell, typed: str, directories_only: bool = False) -> Matches:
    stem = unquote(typed)
    if stem == "~" or stem.rpartition("/")[2] == "..":
        return Matches(typed, [stem + "/"])
    found = await paths(sh, stem)
    if not found and not open_quote(typed) and (tail := _AFTER_BREAK.search(typed)) and tail[0] != typed:
        return await _files(sh, tail[0], directories_only)
    names = [
        path + "/" * is_directory
        for path, is_directory in found.items()
        if is_directory or not directories_only
    ]
    shown = [path for path in names if not path.startswith(stem + ".")] if stem[-1:] in ("", "/") else names
    return Matches(typed, shown or names)


async def _programmed(
    sh: Shell, specification: Specification, name: str, earlier: list[Word], line: str, current: Word
) -> Matches:
    session, typed = session_of(sh), current.text[:-1]
    start = earlier[0].start if earlier else current.start
    words = [*(word.text for word in earlier), typed]
    place = Place(
        unquote(typed),
        name,
        "".join(words[-2:-1]),
        line[start:],
        current.end - 1 - start,
        words,
        len(earlier),
    )
    session.completing = live = replace(specification, options=set(specification.options))
    saved = sh.status, sh.statuses, sh.last_argument
    try:
        found = await generate(sh, live, place)
    except ShellError as failure:
        sh.warn(f"completion: {failure}")
        found = []
    finally:
        session.completing = None
        sh.status, sh.statuses, sh.last_argument = saved
    found = list(dict.fromkeys(found)) if "nosort" in live.options else sorted(set(found))
    are_files = not {"filenames", "dirnames", "plusdirs", "file", "directory"}.isdisjoint(
        [*live.options, *live.actions]
    )
    for index, path in enumerate(found if are_files else ()):
        if (stat := await sh.task.fs.try_stat(real_path(sh, path))) and stat.is_dir:
            found[index] = path.rstrip("/") + "/"
    return Matches(typed, found, are_files and "noquote" not in live.options, "nospace" not in live.options)
