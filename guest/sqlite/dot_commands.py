"""The commands that start with a dot."""

import inspect
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from types import MappingProxyType

from .formats import MODES
from .session import CommandError, Session
from .transfer import dump, import_

_words = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|(\S+)""").findall
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_SCHEMA = "(SELECT * FROM sqlite_master UNION ALL SELECT * FROM sqlite_temp_master)"


def _switch(word: str) -> bool:
    if word.lower() not in ("on", "yes", "1", "off", "no", "0"):
        raise CommandError(f'expected on or off, not "{word}"')
    return word.lower() in ("on", "yes", "1")


def _mode(session: Session, name: str = "", table: str = "table") -> None:
    if not name:
        print(f"current output mode: {session.style.mode}", file=session.out)
        return
    mode = next((mode for mode in MODES if mode.startswith(name) or name == f"{mode}s"), None)
    if mode is None:
        raise CommandError(f"mode should be one of: {' '.join(MODES)}")
    session.style.choose(mode)
    session.style.table = table


def _separator(session: Session, column: str, row: str | None = None) -> None:
    session.style.separator, session.style.newline = column, session.style.newline if row is None else row


def _in_columns(session: Session, condition: str, pattern: str) -> None:
    query = f"SELECT name FROM {_SCHEMA} WHERE {condition} ORDER BY 1"
    if names := [name for (name,) in session.database.execute(query, [pattern])]:
        width = max(map(len, names))
        height = -(-len(names) // max(1, 80 // (width + 2)))
        for row in range(height):
            print("  ".join(name.ljust(width) for name in names[row::height]), file=session.out)


def _tables(session: Session, pattern: str = "%") -> None:
    _in_columns(session, "type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND name LIKE ?", pattern)


def _indexes(session: Session, pattern: str = "%") -> None:
    _in_columns(session, "type = 'index' AND tbl_name LIKE ?", pattern)


def _schema(session: Session, pattern: str = "%") -> None:
    query = f"SELECT sql FROM {_SCHEMA} WHERE sql NOT NULL AND tbl_name LIKE ?"
    session.out.writelines(f"{sql};\n" for (sql,) in session.database.execute(query, [pattern]))


def _databases(session: Session) -> None:
    for _, name, path in session.database.execute("PRAGMA database_list"):
        print(f"{name}:", path or '""', "r/o" if session.readonly else "r/w", file=session.out)


def _output(session: Session, path: str = "stdout") -> None:
    if path.startswith("|"):
        raise CommandError("output cannot go to a command; pipe sqlite3 itself")
    streams = {"stdout": sys.stdout, "stderr": sys.stderr}
    session.redirect(streams.get(path) or open(path, "w", errors="surrogateescape", newline=""))  # noqa: SIM115


def _once(session: Session, path: str) -> None:
    _output(session, path)
    session.once = True


def _read(session: Session, path: str) -> None:
    with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="\n") as file:
        session.read(file)


def _backup(session: Session, path: str) -> None:
    with closing(sqlite3.connect(path)) as copy:
        session.database.backup(copy)


def _restore(session: Session, path: str) -> None:
    os.stat(path)  # Connecting would make an empty database, and restoring that would erase this one.
    with closing(sqlite3.connect(path)) as copy:
        copy.backup(session.database)


def _shell(session: Session, *words: str) -> None:
    session.out.flush()
    if status := os.system(" ".join(f'"{word}"' if " " in word else word for word in words)):
        raise CommandError(f"the command ended with status {os.waitstatus_to_exitcode(status)}")


def _exit(session: Session, status: str | None = None) -> None:
    raise SystemExit(int(session.failed if status is None else status))


def _help(session: Session) -> None:
    session.out.writelines(
        f".{name + ' ' + usage:38} {text}\n" for name, (_, usage, text) in COMMANDS.items()
    )


COMMANDS: Mapping[str, tuple[Callable[..., object], str, str]] = MappingProxyType(
    {
        "backup": (_backup, "FILE", "Copy the database to FILE"),
        "bail": (lambda s, word: setattr(s, "bail", _switch(word)), "on|off", "Stop after an error"),
        "changes": (lambda s, word: setattr(s, "changes", _switch(word)), "on|off", "Count changed rows"),
        "databases": (_databases, "", "List the attached databases"),
        "dump": (dump, "[PATTERN]...", "Write tables as SQL"),
        "echo": (lambda s, word: setattr(s, "echo", _switch(word)), "on|off", "Print each command"),
        "exit": (_exit, "[STATUS]", "Leave"),
        "headers": (
            lambda s, word: setattr(s.style, "headers", _switch(word)),
            "on|off",
            "Show column names",
        ),
        "help": (_help, "", "Show this list"),
        "import": (import_, "[--csv] [--skip N] FILE TABLE", "Add the rows of FILE to TABLE"),
        "indexes": (_indexes, "[TABLE]", "List indexes"),
        "mode": (_mode, "[MODE [TABLE]]", f"Set the output mode: {' '.join(MODES)}"),
        "nullvalue": (lambda s, text: setattr(s.style, "null", text), "TEXT", "How to show NULL"),
        "once": (_once, "FILE", "Send the next command's output to FILE"),
        "open": (lambda s, name=":memory:": s.open(name), "[FILE]", "Use another database"),
        "output": (_output, "[FILE]", "Send output to FILE, or to standard output"),
        "print": (lambda s, *words: print(*words, file=s.out), "TEXT...", "Print text"),
        "quit": (_exit, "", "Leave"),
        "read": (_read, "FILE", "Run the commands in FILE"),
        "restore": (_restore, "FILE", "Replace the database with that in FILE"),
        "save": (_backup, "FILE", "The same as .backup"),
        "schema": (_schema, "[PATTERN]", "Show CREATE statements"),
        "separator": (_separator, "COLUMN [ROW]", "Set the separators"),
        "shell": (_shell, "COMMAND...", "Run a shell command"),
        "tables": (_tables, "[PATTERN]", "List tables and views"),
        "timeout": (
            lambda s, time: s.database.execute(f"PRAGMA busy_timeout = {int(time)}"),
            "MILLISECONDS",
            "How long to wait for a locked database",
        ),
        "width": (
            lambda s, *widths: setattr(s.style, "widths", [int(width) for width in widths]),
            "WIDTH...",
            "Set the least widths of columns; negative ones align right",
        ),
    }
)


def run_dot_command(session: Session, line: str) -> None:
    name, *words = [
        raw or re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), quoted or bare)
        for raw, quoted, bare in _words(line)
    ]
    whole = next((whole for whole in COMMANDS if len(name) > 1 and whole.startswith(name[1:])), None)
    if whole is None:
        raise CommandError(f'unknown command: "{name}". Enter ".help" for help')
    command, usage, _ = COMMANDS[whole]
    try:
        inspect.signature(command).bind(session, *words)
        if (
            "--" not in usage
            and any(word.startswith("--") for word in words)
            and whole not in ("print", "shell")
        ):
            raise TypeError
    except TypeError:
        raise CommandError(f"use .{whole} {usage}") from None
    try:
        command(session, *words)
    except ValueError as failure:
        raise CommandError(f".{whole}: {failure}") from None
