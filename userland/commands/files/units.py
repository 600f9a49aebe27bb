"""The unit in which ls, du and df show sizes: `-h`, `--si`, `-k`, `-m` and `--block-size`."""

from collections.abc import Mapping
from dataclasses import dataclass

from userland.options import Arguments, CommandError, Option
from userland.report import quote
from userland.sizes import human_size, parse_size

OPTIONS = (
    Option("-h, --human-readable", "show sizes like 1.0K, 234M and 2.0G"),
    Option("--si", "the same, in powers of 1000"),
)


@dataclass(frozen=True, slots=True)
class Unit:
    size: int = 1
    suffix: str = ""
    human: bool = False
    """Each number gets the power of `size` that suits it."""

    def show(self, count: int) -> str:
        return human_size(count, self.size) if self.human else f"{-(-count // self.size)}{self.suffix}"


def unit_from(args: Arguments, env: Mapping[str, str], variable: str) -> Unit | None:
    """The unit that the options or else the environment ask for, if they ask for one."""
    chosen = args.last_of("human-readable", "si", "block-size", "kilobytes", "megabytes", "bytes")
    if chosen is None:
        return _parse(env.get(variable) or env.get("BLOCK_SIZE") or "")
    text = {"kilobytes": "1K", "megabytes": "1M", "bytes": "1"}.get(chosen) or args.get(chosen, chosen)
    if unit := _parse(text):
        return unit
    raise CommandError(f"invalid --block-size argument {quote(text)}")


def _parse(text: str) -> Unit | None:
    if text in ("human-readable", "si"):
        return Unit(1000 if text == "si" else 1024, human=True)
    text = text.removeprefix("'")
    try:
        size = parse_size(text, "kKmMgGtTPEZY")
    except ValueError:
        return None
    suffix = "" if text[0].isdigit() else "kB" if size == 1000 else text[0].upper() + text[1:]
    return Unit(size, suffix) if size else None
