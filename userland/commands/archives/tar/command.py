"""The tar command: opening the archive, through any compression, for each thing that can be done with it."""

import re
import shlex
from stat import S_IFDIR

from kernel import runtimes
from kernel.files import O_CREAT, O_RDONLY, O_RDWR, WRITE, File
from kernel.pipe import make_pipe
from kernel.task import Task
from userland.command import Command
from userland.commands.archives.formats import FORMATS, Format, Origin
from userland.commands.archives.streams import BadData, Decompressing, Input, Output, Truncated
from userland.commands.archives.tar import headers
from userland.commands.archives.tar.listing import Lister, shown
from userland.commands.archives.tar.names import Finder, Selection, select
from userland.commands.archives.tar.options import ACTIONS, OPTIONS, in_order
from userland.commands.archives.tar.pack import ArchiveWriter, Packer
from userland.commands.archives.tar.reader import ArchiveReader, Fatal
from userland.commands.archives.tar.unpack import Unpacker
from userland.options import Arguments, UsageError
from userland.report import Report
from userland.sizes import human_size
from userland.trees.paths import base_name
from userland.trees.staged import Staged

_TROUBLE = 2


@Command(
    "tar",
    "Pack files into an archive, or list or extract its members.",
    options=OPTIONS,
    notes="  tar -czf site.tgz site\n  tar -tvf site.tgz\n  tar -xf site.tgz -C /tmp",
    failure=_TROUBLE,
    prepare=in_order,
    differences=[
        "Extraction never leaves its directory, even with `-P` or through a symbolic link that was already there.",
        "Compression is recognised on standard input too, and in spite of an option that names another kind.",
        "Sparse files are read but not written. Incremental and multi-volume archives are not supported.",
    ],
)
async def tar(task: Task, args: Arguments) -> int:
    actions = [action for action in ACTIONS if action in args]
    if len(actions) != 1:
        how_many = "may not specify more than one" if actions else "must specify one of the"
        raise UsageError(f"You {how_many} '-ctrdux' or '--delete' option{'' if actions else 's'}")
    action, name = actions[0], args.get("file", "-")
    fills_stdout = "to-stdout" in args or (name == "-" and action == "create")
    async with Report(task, "tar", _TROUBLE, task.fds.get(2) if fills_stdout else None) as report:
        lister = Lister(report, args, len(args.all("verbose")) + (action == "list"))
        await _Run(report, args, await select(task, args), lister).perform(action)
        if report.status == _TROUBLE:
            await report.warn("Exiting with failure status due to previous errors")
    return report.status


class _Run:
    def __init__(self, report: Report, args: Arguments, selection: Selection, lister: Lister) -> None:
        self._report = report
        self._task = report.task
        self._args = args
        self._selection = selection
        self._lister = lister
        self._name = args.get("file", "-")
        self._program = args.get("use-compress-program")
        self._format = FORMATS.get(args.last_of(*FORMATS) or "")

    async def perform(self, action: str) -> None:
        if action in ("create", "append", "update"):
            return await self._pack(action)
        await (self._delete() if action == "delete" else self._unpack(action))
        for operand in self._selection.operands:
            if not operand.found:
                if re.search(r"[*?[]", operand.name) and "wildcards" not in operand.switches:
                    await self._report.warn("Use --wildcards to enable pattern matching")
                await self._report.fail(f"{shown(operand.name)}: Not found in archive")
        return None

    async def _open(self, flags: int) -> File:
        if self._name == "-":
            file = self._task.file(int(flags == WRITE))
            if file.terminal:
                what = "write archive contents to" if flags == WRITE else "read archive contents from"
                raise Fatal(f"Refusing to {what} terminal (missing -f option?)")
            return file.retain()
        try:
            file = await self._task.fs.open(self._name, flags)
        except OSError as failure:
            raise Fatal(f"{self._name}: Cannot open: {failure.strerror}") from None
        if file.stat().is_dir:
            file.release()
            raise Fatal(f"{self._name}: Cannot read: Is a directory")
        return file

    async def _filter(self, flags: list[str], source: File, target: File) -> Task:
        """Start the program of `-I`."""
        try:
            argv = shlex.split(self._program or "") + flags
            return await runtimes.launch(self._task, argv, fds={**self._task.fds, 0: source, 1: target})
        except (OSError, ValueError, IndexError):
            raise Fatal(f"{self._program}: Cannot exec") from None

    async def _await_filter(self, child: Task) -> None:
        if status := await child.wait():
            raise Fatal(f"Child returned status {status}")

    async def _unpack(self, action: str) -> None:
        top = self._args.get("one-top-level", re.sub(r"\.t(ar(\.\w+)?|\w*z\w*)$", "", base_name(self._name)))
        unpacker = Unpacker(
            self._report,
            self._args,
            self._selection,
            self._lister,
            top if "one-top-level" in self._args else "",
        )
        with await self._open(O_RDONLY) as file:
            if not self._program:
                return await self._read(file, unpacker, action)
            reading, writing = make_pipe()
            with reading:
                with writing:
                    child = await self._filter(["-d"], file, writing)
                await self._read(reading, unpacker, action)
            return await self._await_filter(child)

    async def _read(self, file: File, unpacker: Unpacker, action: str) -> None:
        source = Input(self._task, file)
        format = await _recognise(source)
        if self._format and not format:
            raise Fatal(f"{self._name}: not in {self._format.name} format")
        plain = Decompressing(source, format) if format else source
        try:
            await unpacker.run(ArchiveReader(self._report, plain, "ignore-zeros" in self._args), action)
            if format or not file.stat().is_file:  # To check the sum at the end, and not to break a pipe.
                while await plain.read() and (format or self._program or source.count % (20 * headers.SIZE)):
                    pass
        except BadData as failure:
            why = "unexpected end of file" if isinstance(failure, Truncated) else "invalid compressed data"
            raise Fatal(f"{self._name}: {why}") from None

    async def _pack(self, action: str) -> None:
        if action == "create" and not self._selection.operands and "files-from" not in self._args:
            raise UsageError("Cowardly refusing to create an empty archive")
        packer = Packer(self._report, self._args, self._selection, self._lister)
        await packer.read_times()
        writer = await (self._create(packer) if action == "create" else self._append(packer, action))
        if "totals" in self._args:
            await self._task.warn(f"Total bytes written: {writer.count} ({human_size(writer.count)}iB)")
        if packer.packed:
            await self._task.kernel.sync()
        for entry in reversed(packer.packed):
            try:
                is_dir = entry.kind == S_IFDIR and (await self._task.fs.stat(entry.path, follow=False)).is_dir
                await (self._task.fs.rmdir if is_dir else self._task.fs.unlink)(entry.path)
            except OSError as failure:
                await self._report.fail(f"{shown(entry.path.removeprefix('./'))}: Cannot remove", failure)

    async def _create(self, packer: Packer) -> ArchiveWriter:
        format = self._format
        if "auto-compress" in self._args:
            format = next(
                (one for one in FORMATS.values() if self._name.endswith(tuple(one.suffixes))), format
            )
        with await self._open(WRITE) as file:
            packer.archive = file.stat() if file.stat().is_file else None
            if not self._program:
                compressor = format.compressor(format.usual_level, Origin()) if format else None
                await packer.pack(writer := ArchiveWriter(Output(self._task, file, compressor), self._args))
                return writer
            reading, writing = make_pipe()
            with writing:
                with reading:
                    child = await self._filter([], reading, file)
                await packer.pack(writer := ArchiveWriter(Output(self._task, writing), self._args))
            await self._await_filter(child)
            return writer

    async def _to_update(self, file: File) -> ArchiveReader:
        source = Input(self._task, file)
        if self._name == "-" or self._format or self._program or await _recognise(source):
            raise Fatal("Cannot update compressed archives, or standard input")
        return ArchiveReader(self._report, source)

    async def _append(self, packer: Packer, action: str) -> ArchiveWriter:
        with await self._open(O_RDWR | O_CREAT) as file:
            reader, packer.archive = await self._to_update(file), file.stat()
            while file.stat().size and (member := await reader.next()):
                if action == "update":
                    packer.stored[member.name] = member.mtime
            if self._report.status:
                raise Fatal(f"{self._name} is left as it was")
            file.seek(reader.end)
            await packer.pack(writer := ArchiveWriter(Output(self._task, file), self._args, reader.end))
            return writer

    async def _delete(self) -> None:
        """The members that stay are copied as they are, with all their headers."""
        task, finder, kept, start = self._task, Finder(self._selection), [], 0
        with await self._open(O_RDONLY) as file:
            reader = await self._to_update(file)
            while member := await reader.next():
                if not self._selection.operands or finder.directory_for(member.name) is None:
                    kept.append((start, reader.end))
                start = reader.end
            if self._report.status:
                raise Fatal(f"{self._name} is left as it was")
            async with Staged(task, await task.fs.realpath(self._name), file.stat().mode & 0o777) as target:
                writer = ArchiveWriter(Output(task, target), self._args)
                for start, end in kept:
                    file.seek(start)
                    while start < end and (block := await task.read(file, min(end - start, 1 << 18))):
                        await writer.write(block)
                        start += len(block)
                await writer.finish()


async def _recognise(source: Input) -> Format | None:
    head = await source.peek(headers.SIZE)
    if headers.parse(head[: headers.SIZE]):
        return None
    return next((format for format in FORMATS.values() if head.startswith(format.magic)), None)
