"""The actions of a find expression: printing, deleting and running commands."""

from stat import S_IFDIR

from kernel import runtimes
from kernel.files import WRITE, BytesFile
from kernel.text import encode
from userland.command import CommandProgram
from userland.commands.files.find.predicates import Builder
from userland.commands.files.find.search import Node, Quit, Search
from userland.commands.files.xargs import MAX_COMMAND
from userland.options import CommandError
from userland.printf.quoting import locale_quote
from userland.report import Report
from userland.trees.paths import directory_name
from userland.trees.walk import Entry


def printer(output: Report, end: str = "\n") -> Node:
    gather = output.pending.append

    def print_path(entry: Entry) -> bool:
        gather(entry.path + end)
        return True

    return Node(print_path)


async def _output(search: Search, word: str) -> Report:
    if not word.startswith("-f"):
        return search.report
    name, task = search.argument(word), search.report.task
    if name == "/dev/stdout":
        return search.report
    if name not in search.outputs:
        try:
            file = await task.fs.open(name, WRITE)
        except OSError as failure:
            raise CommandError(f"{locale_quote(name)}: {failure.strerror}") from None
        search.outputs[name] = Report(task, "find", output=file)
    return search.outputs[name]


async def _print(search: Search, word: str) -> Node:
    return printer(await _output(search, word), "\0" if word.endswith("0") else "\n")


async def _print_formatted(search: Search, word: str) -> Node:
    from userland.commands.files.find.formats import compile_format, long_format

    gather = (await _output(search, word)).pending.append
    layout = (
        long_format(search) if word.endswith("ls") else await compile_format(search, search.argument(word))
    )

    def show(entry: Entry) -> bool:
        gather(layout.render(entry))
        return True

    async def show_with_link(entry: Entry) -> bool:
        await layout.look_through(entry)
        return show(entry)

    return Node(show_with_link, True) if layout.needs_links else Node(show)


async def _delete(search: Search, word: str) -> Node:
    fs = search.report.task.fs

    async def delete(entry: Entry) -> bool:
        try:
            is_dir = entry.kind == S_IFDIR
            if is_dir and search.follow != "never":
                is_dir = (await fs.stat(entry.path, follow=False)).is_dir
            if entry.path != ".":
                await (fs.rmdir if is_dir else fs.unlink)(entry.path)
        except OSError as failure:
            await search.report.fail(f"cannot delete {locale_quote(entry.path)}", failure)
            return False
        return True

    return Node(delete, True)


async def _prune(search: Search, word: str) -> Node:
    def prune(entry: Entry) -> bool:
        search.pruned = True
        return True

    return Node(prune)


async def _quit(search: Search, word: str) -> Node:
    def stop(entry: Entry) -> bool:
        raise Quit

    return Node(stop)


class _Runner:
    """Runs the command of `-exec` and its relatives, on one file at a time or on many."""

    def __init__(self, search: Search, word: str, template: list[str]) -> None:
        self._search = search
        self._template = template
        self._in_directory = word.endswith("dir")
        self._asks = word.startswith("-ok")
        self._executable: runtimes.Executable | None = None
        self._batch: list[str] = []
        self._batch_directory = ""
        self._room = MAX_COMMAND

    def _locate(self, entry: Entry) -> tuple[str, str]:
        if self._in_directory and entry.name != "/":
            return directory_name(entry.path), "./" + entry.name
        return "", entry.path

    async def one(self, entry: Entry) -> bool:
        directory, name = self._locate(entry)
        argv = [word.replace("{}", name) for word in self._template]
        if self._asks:
            answer = await self._search.report.answer(f"< {argv[0]} ... {entry.path} > ? ")
            if answer[:1] not in (b"y", b"Y"):
                return False
        return await self._run(argv, directory)

    async def add(self, entry: Entry) -> bool:
        directory, name = self._locate(entry)
        size = len(encode(name)) + 1
        if directory != self._batch_directory or size > self._room:
            await self.finish()
        self._batch.append(name)
        self._batch_directory = directory
        self._room -= size
        return True

    async def finish(self) -> None:
        names, self._batch, self._room = self._batch, [], MAX_COMMAND
        if names and not await self._run(self._template + names, self._batch_directory):
            self._search.report.status = 1

    async def _run(self, argv: list[str], directory: str) -> bool:
        report, task = self._search.report, self._search.report.task
        await report.flush()
        if task.due():
            await task.pause()
        known = self._executable if "/" not in argv[0] and argv[0] == self._template[0] else None
        own = known.program if known and not (directory or known.prefix) else None
        if isinstance(own, CommandProgram) and (status := own.run_at_once(task, argv[1:])) is not None:
            return status == 0
        child = task.fork(argv, fds={**task.fds, 0: BytesFile(b"")} if self._asks else None)
        try:
            if directory:
                await child.fs.chdir(directory)
            self._executable = known or await runtimes.find(child, argv[0])
        except BaseException as failure:
            child.exit(1)
            if not isinstance(failure, OSError):
                raise
            await report.warn(f"{locale_quote(argv[0])}: {failure.strerror}")
            return False
        child.argv = self._executable.arguments(argv)
        status = await child.start(self._executable.program).wait()
        if child.killed_by:
            await report.fail(f"{locale_quote(argv[0])} terminated by signal {child.killed_by}")
        return status == 0


async def _execute(search: Search, word: str) -> Node:
    template: list[str] = []
    while (part := search.argument(word)) != ";":
        if part == "+" and template and "{}" in template[-1] and word.startswith("-exec"):
            if sum(argument.count("{}") for argument in template) > 1:
                raise CommandError(f"Only one instance of {{}} is supported with {word} ... +")
            if template[-1] != "{}":
                problem = f"In ‘{word} ... {{}} +’ the ‘{{}}’ must appear by itself"
                raise CommandError(f"{problem}, but you specified {locale_quote(template[-1])}")
            runner = _Runner(search, word, template[:-1])
            search.finishers.append(runner.finish)
            if len(template) > 1:
                return Node(runner.add, True)
            break
        template.append(part)
    if not template or part == "+":
        raise CommandError(f"invalid argument `{part}' to `{word}'")
    return Node(_Runner(search, word, template).one, True)


ACTIONS: dict[str, Builder] = {
    **dict.fromkeys(("-print", "-print0", "-fprint", "-fprint0"), _print),
    **dict.fromkeys(("-printf", "-fprintf", "-ls", "-fls"), _print_formatted),
    **dict.fromkeys(("-exec", "-execdir", "-ok", "-okdir"), _execute),
    "-delete": _delete,
    "-prune": _prune,
    "-quit": _quit,
}
