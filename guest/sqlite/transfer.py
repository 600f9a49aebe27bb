"""Whole tables in and out: .dump and .import."""

import csv
import sqlite3
import sys
from collections.abc import Iterator

from .formats import identifier, literal, plain_identifier
from .session import CommandError, Session


def dump(session: Session, *patterns: str) -> None:
    session.database.execute("SAVEPOINT dump")
    try:
        session.out.writelines(f"{statement};\n" for statement in _recreate(session, patterns or ("%",)))
    finally:
        session.database.execute("RELEASE dump")


def _recreate(session: Session, patterns: tuple[str, ...]) -> Iterator[str]:
    execute = session.database.execute
    chosen = " OR ".join(["tbl_name LIKE ?"] * len(patterns))
    order = "type != 'table', name = 'sqlite_sequence', rowid"
    query = f"SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND ({chosen}) ORDER BY {order}"
    objects = execute(query, patterns).fetchall()
    virtual = {name for _, name, sql in objects if sql.startswith("CREATE VIRTUAL TABLE")}
    yield from ("PRAGMA foreign_keys=OFF", "BEGIN TRANSACTION")
    if virtual:
        yield "PRAGMA writable_schema=ON"
    for kind, name, sql in objects:
        if name in virtual:  # Its rows are in ordinary tables, which creating it would make a second time.
            values = f"'table',{literal(name)},{literal(name)},0,{literal(sql)}"
            yield f"INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES({values})"
            continue
        if name == "sqlite_sequence":
            yield "DELETE FROM sqlite_sequence"
        elif name.startswith("sqlite_"):
            continue
        else:
            yield f"{sql}\n" if "--" in sql.rpartition("\n")[2] else sql
        if kind == "table":
            stored = execute("SELECT name FROM pragma_table_info(?)", [name]).fetchall()
            start = f"INSERT INTO {plain_identifier(name)} VALUES("
            rows = execute(
                f"SELECT {','.join(identifier(column) for (column,) in stored)} FROM {identifier(name)}"
            )
            yield from (f"{start}{','.join(map(literal, row))})" for row in rows)
    if virtual:
        yield "PRAGMA writable_schema=OFF"
    yield "COMMIT"


def import_(session: Session, *words: str) -> None:
    separator, skip, operands = session.style.separator, 0, []
    rest = iter(words)
    for word in rest:
        if word in ("-csv", "--csv"):
            separator = ","
        elif word in ("-skip", "--skip"):
            skip = int(next(rest, ""))
        else:
            operands.append(word)
    if len(operands) != 2 or len(separator) != 1:
        raise CommandError("use .import [--csv] [--skip N] FILE TABLE, with a separator of one character")
    path, table = operands
    csv.field_size_limit(sys.maxsize)
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=separator)
        rows = ((reader.line_num, row) for index, row in enumerate(reader) if row and index >= skip)
        session.database.execute("SAVEPOINT import")
        try:
            _insert(session, path, table, rows)
        except BaseException:
            session.database.execute("ROLLBACK TO import")
            raise
        finally:
            session.database.execute("RELEASE import")


def _insert(session: Session, path: str, table: str, rows: Iterator[tuple[int, list[str]]]) -> None:
    execute = session.database.execute
    (width,) = execute("SELECT count(*) FROM pragma_table_info(?)", [table]).fetchone()
    if not width:
        _, names = next(rows, (0, []))
        if not names:
            raise CommandError(f"{path}: empty file")
        columns = ", ".join(f"{identifier(name)} TEXT" for name in names)
        execute(f"CREATE TABLE {identifier(table)}(\n{columns})")
        width = len(names)
    statement = f"INSERT INTO {identifier(table)} VALUES({','.join('?' * width)})"
    for line, row in rows:
        if len(row) != width:
            remedy = "extras ignored" if len(row) > width else "filling the rest with NULL"
            print(f"{path}:{line}: expected {width} columns but found {len(row)} - {remedy}", file=sys.stderr)
        try:
            execute(statement, [*row, *[None] * width][:width])
        except sqlite3.IntegrityError as failure:
            session.complain(f"{path}:{line}: INSERT failed: {failure}")
