"""What head and tail share: counting lines or bytes from either end of an input."""

from collections import deque
from dataclasses import dataclass

from kernel.files import File, check_gathered
from kernel.task import Task
from kernel.text import encode
from userland.commands.text.lines import ZERO_TERMINATED, line_end, take_lines
from userland.commands.text.operands import count
from userland.options import Arguments, Option

OPTIONS = (
    Option("-q, --quiet, --silent", "never print file names"),
    Option("-v, --verbose", "always print file names"),
    ZERO_TERMINATED,
)
NOTES = "NUM may end in b (512), K (1024), kB (1000), M, MB, G, GB and so on."
UNREADABLE = "cannot open '{name}' for reading: {why}"


@dataclass(slots=True)
class Amount:
    number: int
    sign: str
    end: bytes
    """What ends a line; empty when bytes are counted."""

    @classmethod
    def of(cls, args: Arguments) -> "Amount":
        unit = args.last_of("lines", "bytes") or "lines"
        text = args.get(unit, "10")
        number = count(text.removeprefix("-"), f"number of {unit}", most=2**64 - 1, suffixes="bkKmMGTPEZY")
        return cls(number, text[0], line_end(args) if unit == "lines" else b"")

    def units(self, block: bytes) -> int:
        return block.count(self.end) if self.end else len(block)

    def take(self, block: bytes, wanted: int) -> tuple[int, int]:
        """Where the first `wanted` units end, and how many of them the block lacks."""
        if not self.end:
            return min(wanted, len(block)), max(wanted - len(block), 0)
        return take_lines(block, wanted, self.end)

    def start_of_last(self, data: bytes) -> int:
        """Where the last `number` units of all the data begin."""
        if self.number > len(data):
            return 0
        if not self.end or not self.number:
            return len(data) - self.number
        ends = self.number + data.endswith(self.end)
        parts = data.rsplit(self.end, ends)
        return len(parts[0]) + 1 if len(parts) > ends else 0


async def read_last(task: Task, file: File, amount: Amount, write_earlier: bool = False) -> bytes:
    """The end of a stream, holding no more of it than that needs."""
    held: deque[tuple[bytes, int]] = deque()
    units = size = 0
    while block := await task.read(file):
        held.append((block, amount.units(block)))
        units += held[-1][1]
        size += len(block)
        while units - held[0][1] > amount.number:
            earlier, its_units = held.popleft()
            units -= its_units
            size -= len(earlier)
            if write_earlier:
                await task.write(earlier)
        check_gathered(size)
    data = b"".join([block for block, _ in held])
    start = amount.start_of_last(data)
    if write_earlier:
        await task.write(data[:start])
    return data[start:]


class Headings:
    """The `==> name <==` lines that separate several files."""

    def __init__(self, task: Task, args: Arguments) -> None:
        self._task = task
        choice = args.last_of("quiet", "verbose")
        self.wanted = choice == "verbose" if choice else len(args.operands) > 1
        self.current: str | None = None

    async def show(self, name: str) -> None:
        if self.wanted:
            gap = "" if self.current is None else "\n"
            await self._task.write(encode(f"{gap}==> {'standard input' if name == '-' else name} <==\n"))
        self.current = name
