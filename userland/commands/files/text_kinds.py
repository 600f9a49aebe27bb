"""How `file` describes text: its encoding, its line endings and its language."""

import codecs
import csv
import json
import re

from userland.commands.files.signatures import Kind

_BINARY = re.compile("[\0-\x06\x0e-\x1a\x1c-\x1f\x7f]").search
_LONG_LINE = 300
_MAX_JSON_NESTING = 200
_ENCODINGS = (
    (codecs.BOM_UTF16_LE, "utf-16", "Unicode text, UTF-16, little-endian text", "utf-16le"),
    (codecs.BOM_UTF16_BE, "utf-16", "Unicode text, UTF-16, big-endian text", "utf-16be"),
    (codecs.BOM_UTF8, "utf-8-sig", "Unicode text, UTF-8 (with BOM) text", "utf-8"),
    (b"", "ascii", "ASCII text", "us-ascii"),
    (b"", "utf-8", "Unicode text, UTF-8 text", "utf-8"),
    (b"", "latin-1", "ISO-8859 text", "iso-8859-1"),
)
_RUN_BY = r"\A#! ?\S*/(?:env +)?"
_LANGUAGES = (
    (_RUN_BY + r"bash\b", "Bourne-Again shell script", "text/x-shellscript"),
    (_RUN_BY + r"sh\b", "POSIX shell script", "text/x-shellscript"),
    (_RUN_BY + "python", "Python script", "text/x-script.python"),
    (_RUN_BY + "node", "Node.js script", "application/javascript"),
    (_RUN_BY + "perl", "Perl script", "text/x-perl"),
    (_RUN_BY + "ruby", "Ruby script", "text/x-ruby"),
    (_RUN_BY + "awk", "awk script", "text/x-awk"),
    (r"\A(?:<\?xml[^>]*>\s*)?<svg\b", "SVG Scalable Vector Graphics image", "image/svg+xml"),
    (r"\A<\?xml", "XML 1.0 document", "text/xml"),
    (r"\A<\?php", "PHP script", "text/x-php"),
    (r"(?i)<!doctype html|<(?:html|head|title)[ >]", "HTML document", "text/html"),
    (r"\Adiff |\A--- .*\n\+\+\+ .*\n@@", "unified diff output", "text/x-diff"),
    (r"^#include <[a-z_]+>$", "C++ source", "text/x-c++"),
    (r'^#include [<"]', "C source", "text/x-c"),
    (
        r'\A"""|^from [\w.]+ import |^def \w+\(.*\):\s*$|^if __name__ ==',
        "Python script",
        "text/x-script.python",
    ),
)


def by_text(head: bytes, whole: bool) -> Kind | None:
    """`None` if `head` is not text. Unless it is the `whole` file, it may stop in the middle of anything."""
    for mark, codec, description, encoding in _ENCODINGS:
        if not head.startswith(mark):
            continue
        try:
            text = codecs.getincrementaldecoder(codec)().decode(head, whole)
        except UnicodeError:
            continue
        if _BINARY(text):
            return None
        if codec == "latin-1" and re.search("[\x80-\x84\x86-\x9f]", text):
            return Kind("Non-ISO extended-ASCII text" + _remarks(text), "text/plain", "unknown-8bit")
        return _by_contents(text, whole, description, encoding)
    return None


def _by_contents(text: str, whole: bool, description: str, encoding: str) -> Kind:
    if whole and _is_json(text):
        return Kind("JSON text data", "application/json", encoding)
    if _is_csv(text):
        return Kind("CSV text", "text/csv", encoding)
    start, mime = text[:8192], "text/plain"
    for pattern, language, its_mime in _LANGUAGES:
        if re.search(pattern, start, re.MULTILINE):
            runs = " executable" if language.endswith("script") and language != "PHP script" else ""
            description, mime = f"{language}, {description}{runs}", its_mime
            break
    else:
        if interpreter := re.match(r"#! ?(?:/usr/bin/env +)?(/?\S.*)", start):
            description = f"a {interpreter[1].strip()} script, {description} executable"
    return Kind(description + _remarks(text), mime, encoding)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    depth = 0
    for bracket in re.findall(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])', text):
        depth += (bracket in "[{") - (bracket in "]}")
        if depth > _MAX_JSON_NESTING:
            return False
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _is_csv(text: str) -> bool:
    try:
        counts = [len(row) for row in csv.reader(text.split("\n", 10)[:-1])]
    except csv.Error:
        return False
    return len(counts) > 2 and len(set(counts)) == 1 and counts[0] > 2


def _remarks(text: str) -> str:
    longest = max(map(len, text.replace("\r", "\n").split("\n")))
    remarks = [f"very long lines ({longest})"] if longest > _LONG_LINE else []
    both = text.count("\r\n")
    counts = {"CRLF": both, "CR": text.count("\r") - both, "LF": text.count("\n") - both}
    if (endings := [name for name, count in counts.items() if count]) != ["LF"]:
        remarks.append(f"{', '.join(endings) or 'no'} line terminators")
    remarks += [
        remark for code, remark in (("\x1b", "escape sequences"), ("\b", "overstriking")) if code in text
    ]
    return "".join(f", with {remark}" for remark in remarks)
