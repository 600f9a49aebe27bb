"""strings: find runs of printable characters."""

import re

from kernel.files import BLOCK, check_gathered
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.operands import count
from userland.options import Arguments, Option, UsageError
from userland.streams import Inputs

_ENCODINGS = {"s": b"%b", "S": b"%b", "l": b"%b\0", "b": b"\0%b", "L": b"%b\0\0\0", "B": b"\0\0\0%b"}
_RADIXES = {"": b"", "d": b"%7d ", "o": b"%7o ", "x": b"%7x "}


@Command(
    "strings",
    "Print the runs of four or more printable characters in each file.",
    options=[
        Option("-a, --all", "scan the whole file (always so)"),
        Option("-e, --encoding=ENCODING", "s (7-bit), S (8-bit), l or b (16-bit), L or B (32-bit)"),
        Option("-f, --print-file-name", "put the file's name before each string"),
        Option("-n, --bytes=NUMBER", "the shortest run to print"),
        Option("-o", "the same as -t o"),
        Option("-s, --output-separator=STRING", "end each string with STRING"),
        Option("-t, --radix=RADIX", "put the offset, in d, o or x, before each string"),
        Option("-w, --include-all-whitespace", "newlines and carriage returns are printable too"),
    ],
    differences=["`-d`, `-T` and `-U` are not implemented."],
    digits="bytes",
)
async def strings(task: Task, args: Arguments) -> int:
    least = count(args.get("bytes", "4"), "minimum string length", 1, 1 << 30)
    encoding = args.get("encoding", "s")
    radix = "o" if args.last_of("o", "radix") == "o" else args.get("radix", "")
    if encoding not in _ENCODINGS or radix not in _RADIXES:
        raise UsageError(
            f"invalid radix '{radix}'" if encoding in _ENCODINGS else f"invalid encoding '{encoding}'"
        )
    printable = b"[\t -~%b%b]" % (
        b"\x80-\xff" * (encoding == "S"),
        b"\n-\r" * ("include-all-whitespace" in args),
    )
    size = len(_ENCODINGS[encoding]) - 1
    character = printable if size == 1 else b"(?:%b)" % (_ENCODINGS[encoding] % printable)
    find = re.compile(b"%b{%d,}" % (character, least)).finditer
    end, address = encode(args.get("output-separator", "\n")), _RADIXES[radix]
    with Inputs(task, "strings", args.operands, "'{name}': {why}") as inputs:
        async for reader in inputs:
            name = encode(f"{'{standard input}' if reader.name == '-' else reader.name}: ") * (
                "print-file-name" in args
            )
            data, offset, more = bytearray(), 0, True
            while more:
                # A long run is scanned again only each time that it has doubled.
                enough = 2 * len(data) if len(data) > BLOCK else 0
                data += (block := await reader.read())
                while block and len(data) < enough:
                    check_gathered(len(data))
                    data += (block := await reader.read())
                more, matches = bool(block), list(find(data))
                # A run near the end, even one that is still too short, may go on in the next block.
                used = max(len(data) - least * size, matches[-1].end() if matches else 0)
                if more and matches and matches[-1].end() > len(data) - size:
                    used = matches.pop().start()
                found = [
                    (address and address % (offset + m.start())) + m[0].replace(b"\0", b"") for m in matches
                ]
                await task.write(b"".join([name + text + end for text in found]))
                data, offset = data[used:], offset + used
    return inputs.status
