"""The files and commands that a program writes to and reads from."""

import errno
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from kernel.errors import error
from kernel.files import APPEND, WRITE, File
from kernel.pipe import make_pipe
from kernel.runtimes import launch
from kernel.task import Task
from kernel.text import encode
from userland.commands.languages.awk.sources import Source
from userland.commands.languages.awk.values import Fatal, Value
from userland.commands.languages.driver import Steps
from userland.printf.escapes import join_bytes

HELD_PIECES = 256
_DESCRIPTORS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


@dataclass(slots=True)
class Sink:
    file: File | None
    """None for standard output, and once closed."""
    pending: list[str] = field(default_factory=list)
    is_pipe: bool = False


class Channels:
    def __init__(
        self,
        task: Task,
        variables: dict[str, Value],
        make_source: Callable[[File], Source],
        environment: Callable[[], Mapping[str, str]],
        in_place: bool,
    ) -> None:
        self._task = task
        self._variables = variables
        self._make_source = make_source
        self._environment = environment
        self.stdout = Sink(None)
        output, errors = task.fds.get(1), task.fds.get(2)
        self._on_terminal = bool(output and output.terminal)
        in_order = self._on_terminal and errors and errors.terminal and not in_place
        self.stderr = self.stdout if in_order else Sink(errors)
        self._sinks: dict[str, Sink] = {}
        self.writers: dict[str, Callable[[str], None]] = {}
        """The quick way to write to each destination that is open."""
        self.sources: dict[str, Source] = {}
        self._children: dict[str, list[Task]] = {}
        self._edit: tuple[str, list[bytes]] | None = None
        """The file that standard output is to replace, and that output so far."""

    async def _flush(self, sink: Sink) -> None:
        if sink.pending:
            data = encode("".join(sink.pending))
            sink.pending.clear()
            if sink is self.stdout and self._edit:
                self._edit[1].append(data)
            elif sink is self.stdout:
                await self._task.write(data)
            elif sink.file:
                try:
                    await sink.file.write(data)
                except OSError as failure:
                    raise Fatal(f"print failed: {failure.strerror}") from None

    async def flush_some(self) -> None:
        """While a command takes output, some is held back as C's stdio would: scripts rely on the order."""
        await self._flush(self.stderr)
        holding = False
        for sink in self._sinks.values():
            holding |= sink.is_pipe
            if len(sink.pending) > HELD_PIECES:
                await self._flush(sink)
        if self._on_terminal or not holding or len(self.stdout.pending) > HELD_PIECES:
            await self._flush(self.stdout)

    async def flush_all(self) -> None:
        for sink in (self.stderr, self.stdout, *self._sinks.values()):
            await self._flush(sink)

    def fflush(self, name: str = "") -> Steps[int]:
        sink = self._sinks.get(name) or {"/dev/stdout": self.stdout, "/dev/stderr": self.stderr}.get(name)
        if name and not sink:
            self.warn(f"fflush: `{name}' is not an open file, pipe or co-process")
            return -1
        yield self._flush(sink) if sink else self.flush_all()
        return 0

    async def begin_edit(self, name: str) -> None:
        await self._flush(self.stdout)
        self._edit = (join_bytes(name), [])

    async def end_edit(self, backup_suffix: str) -> None:
        """The file changes only now, so a program that fails leaves it as it was."""
        await self._flush(self.stdout)
        edit, self._edit, fs = self._edit, None, self._task.fs
        if edit:
            name, blocks = edit
            if backup_suffix:
                await fs.write_file(name + backup_suffix, await fs.read_file(name))
            await fs.write_file(name, b"".join(blocks))

    def abandon_edit(self) -> None:
        self._edit = None

    def warn(self, message: str) -> None:
        self.stderr.pending.append(f"{self._task.argv[0]}: warning: {message}\n")

    def _descriptor(self, name: str) -> int | None:
        match = re.fullmatch("/dev/fd/([0-9]{1,4})", name)
        return int(match[1]) if match else _DESCRIPTORS.get(name)

    async def open_input(self, name: str) -> File:
        descriptor = 0 if name == "-" else self._descriptor(name)
        if descriptor is not None:
            return self._task.file(descriptor).retain()
        file = await self._task.fs.open(join_bytes(name))
        if file.stat().is_dir:
            file.release()
            raise error(errno.EISDIR)
        return file

    async def _start(self, command: str, fds: dict[int, File]) -> Task:
        """Run a command with the given descriptors, which are handed over."""
        try:
            await self.flush_all()
            argv = ["/bin/sh", "-c", join_bytes(command)]
            return await launch(self._task, argv, self._environment(), self._task.fds | fds)
        finally:
            for file in fds.values():
                file.release()

    async def _connect(self, command: str, writes: bool, reads: bool) -> None:
        fds, sink = {}, None
        if writes:
            fds[0], ours = make_pipe()
            sink = self._sinks[command] = Sink(ours, is_pipe=True)
            self.writers[command] = sink.pending.append
        if reads:
            ours, fds[1] = make_pipe()
            self.sources[command] = self._make_source(ours)
        self._children.setdefault(command, []).append(await self._start(command, fds))

    def open_writer(self, mode: str, name: str) -> Steps[Callable[[str], None]]:
        if not name:
            raise Fatal(f"expression for `{mode}' redirection has null string value")
        descriptor = 1 if name == "-" else self._descriptor(name)
        try:
            if mode[0] == "|":
                yield self._connect(name, writes=True, reads=mode == "|&")
            elif descriptor in (1, 2):
                self.writers[name] = (self.stdout if descriptor == 1 else self.stderr).pending.append
            else:
                if descriptor is None:
                    file = yield self._task.fs.open(join_bytes(name), WRITE if mode == ">" else APPEND)
                else:
                    file = self._task.file(descriptor).retain()
                sink = self._sinks[name] = Sink(file)
                self.writers[name] = sink.pending.append
        except OSError as failure:
            raise Fatal(f"cannot redirect to `{name}': {failure.strerror}") from None
        return self.writers[name]

    def read_record(self, mode: str, name: str) -> Steps[str | int]:
        """The next record, or what `getline` returns for the end of the input or an error."""
        if not name:
            raise Fatal(f"expression for `{mode}' redirection has null string value")
        try:
            if name not in self.sources:
                if mode == "<":
                    self.sources[name] = self._make_source((yield self.open_input(name)))
                else:
                    yield self._connect(name, writes=mode == "|&", reads=True)
            source = self.sources[name]
            if (record := next(source.records, None)) is None:
                if mode == "|&" and name in self._sinks:
                    yield self._flush(self._sinks[name])
                if not (yield from source.fill()):
                    return 0
                record = next(source.records)
        except OSError as failure:
            self._variables["v_ERRNO"] = str(failure.strerror)
            return -1
        self._variables["v_RT"] = source.terminator()
        return record

    def system(self, command: str) -> Steps[int]:
        return (yield _status((yield self._start(command, {}))))  # type: ignore[no-any-return]

    def close(self, name: str, end: str = "") -> Steps[int]:
        if name not in self.writers and name not in self.sources:
            self._variables["v_ERRNO"] = "close of redirection that was never opened"
            return -1
        yield self._flush(self.stdout)
        return (yield self._close(name, end))  # type: ignore[no-any-return]

    async def _close(self, name: str, end: str = "") -> int:
        if end != "from":
            self.writers.pop(name, None)
            if sink := self._sinks.get(name):
                await self._flush(sink)
                self._release(self._sinks.pop(name))
        if end != "to" and name in self.sources:
            self.sources.pop(name).file.release()
        status = 0
        if name not in self.writers and name not in self.sources:
            for child in self._children.pop(name, ()):
                status = await _status(child)
        return status

    async def finish(self) -> None:
        """As gawk does, wait for the commands, the latest first, before the last of standard output goes."""
        await self._flush(self.stderr)
        for name in reversed([*self.sources, *self.writers]):
            await self._close(name)
        await self._flush(self.stdout)

    def _release(self, sink: Sink) -> None:
        if sink.file:
            sink.file.release()
            sink.file = None

    def release(self) -> None:
        """Let go of whatever is still open, however the program ended."""
        for sink in self._sinks.values():
            self._release(sink)
        while self.sources:
            self.sources.popitem()[1].file.release()


async def _status(child: Task) -> int:
    status = await child.wait()
    return 256 + child.killed_by if child.killed_by else status
