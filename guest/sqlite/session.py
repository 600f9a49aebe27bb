"""An open database, and the reading of statements to run on it."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TextIO
from urllib.parse import quote

from .formats import MODES, Style

MAX_NESTING = 25
STEPS_BETWEEN_SIGNALS = 20_000


class CommandError(Exception):
    """Its text is for the user."""


def statements(text: str) -> Iterator[str]:
    start = end = 0
    while end := text.find(";", end) + 1:
        if sqlite3.complete_statement(text[start:end]):
            yield text[start:end]
            start = end
    yield text[start:]


def _is_blank(text: str) -> bool:
    """Whether there is nothing but space and comments, which leave a finished statement finished."""
    return ";" not in text and sqlite3.complete_statement(f";{text}")


class Session:
    database: sqlite3.Connection

    def __init__(self, run_dot_command: Callable[["Session", str], None]) -> None:
        self.style = Style()
        self.out: TextIO = sys.stdout
        self.bail = self.echo = self.readonly = self.batch = self.changes = self.failed = False
        self.once = False
        """Output goes back to standard output after the next command."""
        self._run_dot_command = run_dot_command
        self._nesting = 0

    def open(self, name: str) -> None:
        address = name if name.startswith("file:") else f"file:{quote(name, errors='surrogateescape')}"
        if self.readonly:
            address += "&mode=ro" if "?" in address else "?mode=ro"
        try:
            database = sqlite3.connect(address, timeout=0, isolation_level=None, uri=True)
        except sqlite3.Error as failure:
            raise CommandError(f'unable to open database "{name}": {failure}') from None
        if hasattr(self, "database"):
            self.database.close()
        self.database = database
        database.text_factory = lambda data: data.decode("utf-8", "surrogateescape")
        database.set_progress_handler(lambda: 0, STEPS_BETWEEN_SIGNALS)  # Python handles signals in there.

    def close(self) -> None:
        self.redirect(sys.stdout)
        if hasattr(self, "database"):
            self.database.close()

    def redirect(self, out: TextIO) -> None:
        if self.out not in (sys.stdout, sys.stderr):
            self.out.close()
        self.out, self.once = out, False

    def complain(self, message: str) -> None:
        self.failed = True
        self.out.flush()
        print(message, file=sys.stderr)

    def run(self, command: str) -> None:
        """Run a dot command, or any number of statements."""
        if self.echo:
            print(command.rstrip("\n"), file=self.out)
        once = self.once
        try:
            if command.startswith("."):
                self._run_dot_command(self, command)
            else:
                for statement in statements(command):
                    self._execute(statement)
        finally:
            if once:
                self.redirect(sys.stdout)

    def _execute(self, statement: str) -> None:
        cursor = self.database.execute(statement)
        if (first := cursor.fetchone()) is not None:
            names = [column[0] for column in cursor.description]
            self.out.writelines(MODES[self.style.mode](self.style, names, chain([first], cursor)))
        if self.changes and statement.strip():
            last, total = self.database.execute("SELECT changes(), total_changes()").fetchone()
            print(f"changes: {last}   total_changes: {total}", file=self.out)

    def read(self, lines: Iterable[str], prompt: Callable[[bool], None] = lambda _: None) -> None:
        if self._nesting == MAX_NESTING:
            raise CommandError(f"files are read more than {MAX_NESTING} deep")
        self._nesting += 1
        try:
            for number, command in self._commands(lines, prompt):
                try:
                    self.run(command)
                except (CommandError, sqlite3.Error, OSError, ValueError) as failure:
                    self.complain(f"Error near line {number}: {failure}")
                    if self.bail:
                        raise SystemExit(1) from None
        finally:
            self._nesting -= 1

    def _commands(self, lines: Iterable[str], prompt: Callable[[bool], None]) -> Iterator[tuple[int, str]]:
        pending: list[str] = []
        number = 0
        prompt(False)
        for number, line in enumerate(lines, 1):
            if pending or not (line.startswith("#") or _is_blank(line)):
                pending.append(line)
                is_dot_command = pending[0].startswith(".")
                if is_dot_command or (";" in line and sqlite3.complete_statement("".join(pending))):
                    yield number + 1 - len(pending), "".join(pending)
                    pending = []
                elif "*/" in line and _is_blank("".join(pending)):
                    pending = []
            prompt(bool(pending))
        if pending:
            yield number + 1 - len(pending), "".join(pending)

    def converse(self) -> None:
        def prompt(continuing: bool) -> None:
            print("   ...> " if continuing else "sqlite> ", end="", flush=True)

        print(f'SQLite version {sqlite3.sqlite_version}\nEnter ".help" for usage hints.')
        while True:
            try:
                self.read(sys.stdin, prompt)
                print()
                return
            except KeyboardInterrupt:
                print()
