"""Reads sqlite3's command line, and runs what it names."""

import signal
import sqlite3
import sys

from .dot_commands import run_dot_command
from .formats import MODES
from .session import CommandError, Session

USAGE = f"""Usage: sqlite3 [OPTION]... [DATABASE [SQL]...]
With no SQL, reads statements and dot commands from standard input.

  -bail                 stop after an error
  -batch                never prompt
  -cmd COMMAND          run this first
  -echo                 print each command before it runs
  -header, -noheader    turn column names on or off
  -init FILE            read this file first
  -newline SEPARATOR    what ends a row
  -nullvalue TEXT       how to show NULL
  -readonly             change nothing
  -separator SEPARATOR  what comes between columns
  -version              show SQLite's version
  {" ".join("-" + mode for mode in MODES if mode != "insert")}
                        set the output mode
"""


def _take_options(session: Session, words: list[str]) -> tuple[list[str], list[str]]:
    """Gives the operands, and the commands to run before any among them."""
    operands, first, style = [], [], session.style
    texts = {"separator": "separator", "newline": "newline", "nullvalue": "null"}
    rest = iter(words)
    for word in rest:
        name = word.removeprefix("-").removeprefix("-")
        if name == word:
            operands.append(word)
        elif name in (*texts, "cmd", "init"):
            if (value := next(rest, None)) is None:
                raise CommandError(f"missing argument to {word}")
            if name in texts:
                setattr(style, texts[name], value)
            else:
                first.append(value if name == "cmd" else f".read '{value}'")
        elif name in ("bail", "echo", "readonly", "batch"):
            setattr(session, name, True)
        elif name in ("header", "noheader", "headers", "noheaders"):
            style.headers = not name.startswith("no")
        elif name in MODES and name != "insert":
            style.choose(name, by_option=True)
        elif name in ("version", "help"):
            print(sqlite3.sqlite_version if name == "version" else USAGE.rstrip())
            raise SystemExit(0)
        else:
            raise CommandError(f"unknown option: {word}\nUse -help for a list of options.")
    return operands, first


def main(words: list[str]) -> int:
    session = Session(run_dot_command)
    try:
        operands, first = _take_options(session, words)
        session.open(operands[0] if operands else ":memory:")
        for command in [*first, *operands[1:]]:
            session.run(command)
        if len(operands) < 2:
            if sys.stdin.isatty() and not session.batch:
                session.converse()
                return 0
            session.read(sys.stdin)
        return int(session.failed)
    except (CommandError, sqlite3.Error, OSError) as failure:
        session.complain(f"Error: {failure}")
        return 1
    finally:
        session.close()


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
