"""Shows the start of a CSV or TSV file as a table."""

import csv
import io
import itertools
import re
from collections import Counter

import htpy as h

from app.components import notice

TABLE_ROWS, TABLE_COLUMNS = 500, 100
SAMPLE_ROWS = 20
# Spreadsheets write semicolons where the comma is the decimal mark.
DELIMITERS = "\t;,|"
# Excel's way to name the delimiter.
SEPARATOR_LINE = re.compile(r'"?sep=([^\w\s"]|\t)"?\r?\n', re.IGNORECASE)


def read_rows(text: str, usual_delimiter: str, limit: int) -> list[list[str]]:
    """Raises `csv.Error`. The delimiter is the one that splits the most rows into equally many cells."""

    def rows(delimiter: str, most: int) -> list[list[str]]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        return list(itertools.islice(filter(None, reader), most))

    def evenness(delimiter: str) -> tuple[int, int, bool]:
        widths = Counter(len(row) for row in rows(delimiter, SAMPLE_ROWS) if len(row) > 1)
        agreeing, width = max(((number, width) for width, number in widths.items()), default=(0, 0))
        return agreeing, width, delimiter == usual_delimiter

    if named := SEPARATOR_LINE.match(text):
        text = text[named.end() :]
    return rows(named[1] if named else max(DELIMITERS, key=evenness), limit)


def table_view(content: bytes, usual_delimiter: str, is_cut: bool) -> h.Node:
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        return notice("warning", "This file holds NUL bytes, as UTF-16 does. Save it as UTF-8.")
    try:
        rows = read_rows(text, usual_delimiter, TABLE_ROWS + 2)
    except csv.Error as error:
        return notice("warning", f"This file cannot be read as a table: {error}.")
    if is_cut or len(rows) > TABLE_ROWS + 1:
        is_cut, rows = True, rows[:-1]
    is_cut = is_cut or any(len(row) > TABLE_COLUMNS for row in rows)
    # Lines of one cell above a wider table are its title.
    first = next((number for number, row in enumerate(rows[:SAMPLE_ROWS]) if any(row[1:])), 0)
    caption = [h.div[row[0]] for row in rows[:first]]
    head = h.thead[(h.tr[(h.th[cell] for cell in row[:TABLE_COLUMNS])] for row in rows[first : first + 1])]
    body = h.tbody[(h.tr[(h.td[cell] for cell in row[:TABLE_COLUMNS])] for row in rows[first + 1 :])]
    unreadable = "This file is not all UTF-8. What could not be read shows as \ufffd."
    return [
        "\ufffd" in text[:-1] and notice("warning", unreadable),
        h.table(".preview-table")[h.caption[caption] if caption else None, head, body],
        is_cut and h.p(".preview-cut")["This is only the start of the table."],
    ]
