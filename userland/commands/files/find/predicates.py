"""The tests of a find expression. Each builder reads its own arguments from the search."""

import re
from collections.abc import Awaitable, Callable
from operator import attrgetter
from stat import S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG, S_IFSOCK

from kernel.files import Stat
from userland import regex
from userland.commands.files.attributes import NANOSECONDS, USER_ID, is_user
from userland.commands.files.find.search import TRUE, Node, Search
from userland.glob import compile_pattern
from userland.options import CommandError
from userland.printf.quoting import locale_quote
from userland.trees.modes import ALL, parse_mode
from userland.trees.walk import Entry

Builder = Callable[[Search, str], Awaitable[Node]]

KINDS = {"f": S_IFREG, "d": S_IFDIR, "l": S_IFLNK, "p": S_IFIFO, "c": S_IFCHR, "b": S_IFBLK, "s": S_IFSOCK}
DAY = 86400 * NANOSECONDS
_SIZE_UNITS = {"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_ACCESS = {"-readable": 0o400, "-writable": 0o200, "-executable": 0o100}


def _invalid(text: str, word: str) -> CommandError:
    return CommandError(f"invalid argument `{text}' to `{word}'")


def _on_stat(search: Search, test: Callable[[Stat], object]) -> Node:
    search.needs_stats = True
    return Node(lambda entry: test(entry.stat))


def _comparison(text: str, word: str) -> Callable[[int], bool]:
    """`+N` is more than N, `-N` is less, and `N` is exactly."""
    if not re.fullmatch("[-+]?[0-9]{1,20}", text):
        raise _invalid(text, word)
    number = abs(int(text))
    return number.__lt__ if text[0] == "+" else number.__gt__ if text[0] == "-" else number.__eq__


async def _name(search: Search, word: str) -> Node:
    matches = compile_pattern(search.argument(word), ignore_case=word[1] == "i").matches
    if word in ("-name", "-iname"):
        return Node(lambda entry: matches(entry.name))
    if not word.endswith("lname"):
        return Node(lambda entry: matches(entry.path))

    async def target_matches(entry: Entry) -> object:
        return entry.kind == S_IFLNK and matches(await search.report.task.fs.readlink(entry.path))

    return Node(target_matches, True)


async def _regex(search: Search, word: str) -> Node:
    text, flags = search.argument(word), regex.WHOLE | (regex.IGNORE_CASE if word == "-iregex" else 0)
    try:
        test = regex.compile(text, search.syntax, flags).test
    except regex.RegexError as failure:
        raise CommandError(f"failed to compile regular expression '{text}': {failure}") from None
    return Node(lambda entry: test(entry.path))


async def _type(search: Search, word: str) -> Node:
    letters = search.argument(word).split(",")
    for letter in letters:
        if letter not in KINDS:
            raise CommandError(f"Unknown argument to {word}: {letter}")
    kinds, fs = frozenset(KINDS[letter] for letter in letters), search.report.task.fs

    async def other_side(entry: Entry) -> bool:
        followed = search.follow == "always" or (search.follow == "roots" and not entry.depth)
        stat = await fs.try_stat(entry.path, not followed) if followed or entry.kind == S_IFLNK else None
        return (stat or entry).kind in kinds

    return Node(other_side, True) if word == "-xtype" else Node(lambda entry: entry.kind in kinds)


async def _size(search: Search, word: str) -> Node:
    text = search.argument(word)
    suffix = text[-1:].strip("0123456789")
    if suffix not in _SIZE_UNITS:
        raise CommandError(f"invalid -size type `{suffix}'")
    unit, compare = _SIZE_UNITS[suffix], _comparison(text.removesuffix(suffix), word)
    return _on_stat(search, lambda stat: compare(-(-stat.size // unit)))


async def _empty(search: Search, word: str) -> Node:
    search.needs_stats = True
    fs = search.report.task.fs

    async def is_empty(entry: Entry) -> bool:
        if entry.kind == S_IFDIR:
            return not await fs.list(entry.path)
        return entry.kind == S_IFREG and not entry.stat.size

    return Node(is_empty, True)


async def _number(search: Search, word: str) -> Node:
    compare = _comparison(search.argument(word), word)
    if word in ("-uid", "-gid"):
        return Node(lambda entry: compare(USER_ID))
    value = attrgetter("nlink" if word == "-links" else "ino")
    return _on_stat(search, lambda stat: compare(value(stat)))


async def _owner(search: Search, word: str) -> Node:
    name = search.argument(word)
    if not (is_user(name) or name == "root" or name.isdecimal()):
        what = "a known user" if word == "-user" else "an existing group"
        raise CommandError(f"{locale_quote(name)} is not the name of {what}")
    return TRUE if is_user(name) else Node(lambda entry: False)


async def _constant(search: Search, word: str) -> Node:
    return TRUE if word == "-true" else Node(lambda entry: False)


async def _perm(search: Search, word: str) -> Node:
    text = search.argument(word)
    how = text[0] if text.startswith(("-", "/")) else ""
    change = None if re.match(r"\+[0-7]", text) else parse_mode(text[len(how) :])
    if not change:
        raise CommandError(f"invalid mode {locale_quote(text)}")
    bits = change.apply(0, False, 0), change.apply(0, True, 0)
    if how == "/":
        return _on_stat(search, lambda stat: stat.mode & bits[stat.is_dir] or not bits[stat.is_dir])
    return _on_stat(search, lambda stat: stat.mode & (bits[stat.is_dir] if how else ALL) == bits[stat.is_dir])


async def _access(search: Search, word: str) -> Node:
    bit, fs = _ACCESS[word], search.report.task.fs

    async def permitted(entry: Entry) -> object:
        stat = await fs.try_stat(entry.path)
        return stat and stat.mode & bit

    return Node(permitted, True)


async def _age(search: Search, word: str) -> Node:
    text = search.argument(word)
    if not re.fullmatch(r"[-+]?([0-9]{1,20}\.?[0-9]*|\.[0-9]+)", text):
        raise _invalid(text, word)
    unit = 60 * NANOSECONDS if word.endswith("min") else DAY
    edge = -int(abs(float(text)) * unit)
    if word == "-used":
        time: Callable[[Stat], int] = lambda stat: stat.ctime - stat.atime  # noqa: E731
    else:
        time, edge = attrgetter(word[1] + "time"), edge + search.now
    if text[0] == "-":
        return _on_stat(search, lambda stat: time(stat) > edge)
    oldest = edge - DAY if word.endswith("time") else edge  # Days are rounded down, and minutes up.
    if text[0] == "+":
        return _on_stat(search, lambda stat: time(stat) < oldest)
    return _on_stat(search, lambda stat: oldest < time(stat) <= oldest + unit)


async def _reference(search: Search, name: str) -> Stat:
    fs = search.report.task.fs
    try:
        return await fs.try_stat(name, search.follow != "never") or await fs.stat(name, follow=False)
    except OSError as failure:
        raise CommandError(f"{locale_quote(name)}: {failure.strerror}") from None


async def _newer(search: Search, word: str) -> Node:
    own, other = list({"-newer": "mm", "-anewer": "am", "-cnewer": "cm"}.get(word, word[-2:]))
    text, task = search.argument(word), search.report.task
    if other == "t":
        from userland.dates.parse import parse_date
        from userland.dates.zones import zone_for

        try:
            edge = parse_date(text, task.kernel.now(), zone_for(task.env.get("TZ")))
        except ValueError:
            message = f"I cannot figure out how to interpret {locale_quote(text)} as a date or time"
            raise CommandError(message) from None
    else:
        edge = getattr(await _reference(search, text), other + "time")
    time = attrgetter(own + "time")
    return _on_stat(search, lambda stat: time(stat) > edge)


async def _same_file(search: Search, word: str) -> Node:
    return _on_stat(search, (await _reference(search, search.argument(word))).same_file)


PREDICATES: dict[str, Builder] = {
    word: builder
    for words, builder in (
        ("-name -iname -path -ipath -wholename -iwholename -lname -ilname", _name),
        ("-regex -iregex", _regex),
        ("-type -xtype", _type),
        ("-size", _size),
        ("-empty", _empty),
        ("-links -inum -uid -gid", _number),
        ("-user -group", _owner),
        ("-true -false -nouser -nogroup", _constant),
        ("-perm", _perm),
        (" ".join(_ACCESS), _access),
        ("-atime -ctime -mtime -amin -cmin -mmin -used", _age),
        ("-newer -anewer -cnewer", _newer),
        (" ".join(f"-newer{own}{other}" for own in "acm" for other in "acmt"), _newer),
        ("-samefile", _same_file),
    )
    for word in words.split()
}
