"""git apply. Every file is patched in memory first, so that either all of a patch is applied or none."""

import base64
import re
import zlib
from dataclasses import replace

from kernel.text import encode
from userland.diff.apply import Patcher
from userland.diff.hunks import DELETE, INSERT, KEEP, Hunk, format_unified
from userland.diff.parse import FilePatch, PatchError, parse_patch
from userland.git.checkout import check_paths, drop_displaced, write_files
from userland.git.dates import counted
from userland.git.diff import stat
from userland.git.diff.changes import FileChange, contents
from userland.git.errors import GitError, Refusal
from userland.git.index import Index, Stages
from userland.git.merge import merge_files
from userland.git.objects import GITLINK, LINK, NULL_ID, REGULAR, Entry, canonical_mode, hash_object
from userland.git.paths import ancestors
from userland.git.repository import Repository, any_repository, open_repository
from userland.git.revisions import lookup
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand
from userland.glob import fnmatch

_OPTIONS = """
    --check  only tell whether the patch applies
    --stat  only show a histogram of its changes
    --numstat  only count them
    --summary  only list its creations, deletions and renames
    --apply  apply it as well
    --index  patch the index too
    --cached  patch only the index
    -3, --3way  merge if it does not apply, leaving conflicts
    --reject  apply the hunks that fit, and leave the others in FILE.rej
    --recount  work out the lengths of hunks, whatever their headers say
    -R, --reverse  undo the patch
    -p NUMBER  take this many leading names off each path; by default one
    --directory=DIRECTORY  put this before each path
    --include=PATTERN  patch only files that match
    --exclude=PATTERN  patch no files that match
    --ignore-whitespace, --ignore-space-change  let context match with different blanks
    --unidiff-zero  accept hunks without context
    --whitespace=ACTION  nowarn or warn, which are the same here
    --allow-empty  accept input with no patch in it
    -v, --verbose  name each file
    -q, --quiet  print no progress
"""


_HUNK = re.compile(rb"(?m)^@@ -([0-9]+)\S* \+([0-9]+)\S* @@(.*)\n((?:(?!--- .*\n\+\+\+ )(?:[-+ \\].*)?\n)*)")


_APPLY = Subcommand("apply", "[OPTION]... [PATCH]...", _OPTIONS)
parse_apply_options = _APPLY.parse
_INDEXED = ("index", "cached", "3way")


@_APPLY.anywhere
async def apply(session: Session, args: Args) -> int:
    if args.get("whitespace", "warn") not in ("warn", "nowarn"):
        raise GitError(f"--whitespace={args.get('whitespace')} is not supported")
    repo = await (open_repository if args.last_of(*_INDEXED) else any_repository)(session)
    return await apply_patches(repo, args, [await session.read(name) for name in args.operands or ["-"]])


async def apply_patches(repo: Repository, args: Args, texts: list[bytes]) -> int:
    try:
        patches = [patch for text in texts for patch in parse_patch(_recounted(args, text), keep_cr=True)]
    except PatchError as failure:
        raise Refusal(f"corrupt patch: {failure}", 128) from None
    if not patches and "allow-empty" not in args:
        raise Refusal('No valid patches in input (allow with "--allow-empty")', 128)
    for patch in patches if "reverse" in args else ():
        patch.reverse()
    named = [
        (patch, *_names(repo, args, patch)) for patch in (patches[::-1] if "reverse" in args else patches)
    ]
    named = [row for row in named if _wanted(repo, args, row[2])]
    reporting = args.last_of("stat", "numstat", "summary")
    application = _Application(repo, args, await repo.index(), bool(args.last_of(*_INDEXED)))
    if not reporting or args.last_of("apply", "check"):
        for patch, old, new in named:
            if "verbose" in args:
                await repo.session.warn(f"Checking patch {new}...")
            await application.prepare(patch, old, new)
    if named and reporting:
        _report(repo, args, named)
    return await application.carry_out() if "apply" in args or not (reporting or "check" in args) else 0


def _recounted(args: Args, data: bytes) -> bytes:
    def recount(hunk: re.Match[bytes]) -> bytes:
        markers = [line[:1] for line in hunk[4].split(b"\n")[:-1] if not line.startswith(b"\\")]
        old, new = len(markers) - markers.count(INSERT), len(markers) - markers.count(DELETE)
        return b"@@ -%b,%d +%b,%d @@%b\n%b" % (hunk[1], old, hunk[2], new, hunk[3], hunk[4])

    return _HUNK.sub(recount, data) if "recount" in args else data


def _names(repo: Repository, args: Args, patch: FilePatch) -> tuple[str, str]:
    """The file's path before and after. Git's own patches name files from the top, and others from here."""
    names = []
    for side, other in ((patch.old, patch.new), (patch.new, patch.old)):
        parts = (side.name or other.name or "").split("/")
        strip = args.number("p", 1 if len(parts) > 1 else 0)
        if not "".join(parts[strip:]):
            raise Refusal(f"patch at line {patch.first_line} lacks the name of a file", 128)
        names.append(
            ("" if patch.git else repo.prefix)
            + "/".join([*filter(None, [args.get("directory", "").strip("/")]), *parts[strip:]])
        )
    check_paths(dict.fromkeys(names))
    return (names[0], names[1]) if patch.transfer else (names[1], names[1])


def _wanted(repo: Repository, args: Args, path: str) -> bool:
    rules = (
        key == "include"
        for key, pattern in args.given
        if key in ("include", "exclude") and fnmatch(path, pattern or "")
    )
    return path.startswith(repo.prefix) and next(rules, "include" not in args)


def _report(repo: Repository, args: Args, named: list[tuple[FilePatch, str, str]]) -> None:
    rows = []
    for patch, old, new in named:
        before, after = (
            None if side.absent else Entry(side.mode or REGULAR, NULL_ID) for side in (patch.old, patch.new)
        )
        similarity = re.search(rb"(?m)^similarity index ([0-9]{1,3})%", b"".join(patch.preamble))
        change = FileChange(
            new, before, after, old if old != new else "", int(similarity[1]) if similarity else 0
        )
        added, removed = (
            sum(len(lines) for hunk in patch.hunks for kind, lines in hunk.runs if kind == marker)
            for marker in (INSERT, DELETE)
        )
        rows.append(stat.Tally(change, added, removed, patch.binary))
    parts = {
        "stat": stat.histogram(repo, rows, 80) + stat.totals(rows),
        "numstat": "".join(
            stat.numstat(repo, replace(row, change=replace(row.change, source="")), False) for row in rows
        ),
        "summary": "".join(stat.summary(repo, row.change) for row in rows),
    }
    repo.session.print("".join(text for key, text in parts.items() if key in args), end="")


class _Application:
    def __init__(self, repo: Repository, args: Args, index: Index, indexed: bool) -> None:
        self._repo, self._args, self._index, self._indexed = repo, args, index, indexed
        self._updates: dict[str, Entry | None] = {}
        self._conflicts: dict[str, Stages] = {}
        self._rejected: dict[str, list[Hunk]] = {}

    async def _present(self, path: str) -> Entry | None:
        if path in self._updates:
            return self._updates[path]
        staged = self._index.files.get(path)
        if "cached" in self._args:
            return staged
        entry = await self._repo.work.current(self._index, path, "hold")
        if self._indexed and entry and entry != staged:
            raise Refusal(f"{path}: does not {'match' if staged else 'exist in'} index")
        return staged if self._indexed else entry

    async def prepare(self, patch: FilePatch, old_path: str, path: str) -> None:
        old = await self._present(old_path)
        creates = patch.old.absent or (
            not old and not patch.git and not any(hunk.old for hunk in patch.hunks)
        )
        if (creates or path != old_path) and await self._present(path):
            raise Refusal(f"{path}: already exists in {'index' if self._indexed else 'working directory'}")
        if not (old or creates):
            raise Refusal(
                f"{old_path}: {'does not exist in index' if self._indexed else 'No such file or directory'}"
            )
        await self._check_way(path)
        mode = canonical_mode(patch.new.mode) if patch.new.mode else old.mode if old else REGULAR
        before = await contents(self._repo, old)
        try:
            new = await self._stored(mode, self._patched(patch, before, path))
        except Refusal:
            if not (old and "3way" in self._args and (merged := await self._merged(patch, path, old, mode))):
                raise
            new = merged
        if patch.new.absent and await contents(self._repo, new) and mode != GITLINK:
            raise Refusal(f"{path}: removal patch leaves file contents")
        if patch.transfer == "rename":
            self._updates[old_path] = None
        self._updates[path] = None if patch.new.absent else new

    async def _check_way(self, path: str) -> None:
        obstacle = None if "cached" in self._args else await self._repo.work.obstacle(path)
        made = (self._updates.get(above) for above in ancestors(path))
        if (obstacle and obstacle not in self._updates) or any(
            entry and entry.mode == LINK for entry in made
        ):
            raise Refusal(f"affected file '{path}' is beyond a symbolic link or a file")
        present = None if "cached" in self._args else await self._repo.work.stat(path)
        if present and present.is_dir and path not in self._index:
            inside = await self._repo.work.directory.names(path)
            if any(self._updates.get(f"{path}/{name}", True) for name in inside):
                raise Refusal(f"{path}: a directory is in the way")

    async def _stored(self, mode: int, data: bytes) -> Entry:
        if mode == GITLINK:
            return Entry(mode, (re.findall("[0-9a-f]{40}", data.decode("latin-1")) or [NULL_ID])[0])
        objects = self._repo.objects
        return Entry(
            mode,
            await objects.write("blob", data)
            if self._indexed and "check" not in self._args
            else objects.hold(data),
        )

    def _ids(self, patch: FilePatch) -> list[str]:
        found = re.search(rb"(?m)^index ([0-9a-f]+)\.\.([0-9a-f]+)", b"".join(patch.preamble))
        return (
            [id.decode() for id in found.groups()][:: -1 if "reverse" in self._args else 1] if found else []
        )

    def _patched(self, patch: FilePatch, data: bytes, path: str) -> bytes:
        if patch.binary:
            return self._patched_binary(patch, data, path)
        patcher = Patcher(data, loose_blanks="ignore-whitespace" in self._args)
        for hunk in patch.hunks:
            placement = patcher.place(hunk) if self._is_anchored(hunk, data) else None
            if placement:
                patcher.apply(hunk, placement)
            elif "reject" in self._args:
                self._rejected.setdefault(path, []).append(hunk)
            else:
                raise Refusal(
                    f"patch failed: {path}:{hunk.old_start + 1}\nerror: {path}: patch does not apply"
                )
        return patcher.result()

    def _is_anchored(self, hunk: Hunk, data: bytes) -> bool:
        """A hunk without any context could land anywhere, so it must be the whole file."""
        return (
            "unidiff-zero" in self._args
            or any(marker == KEEP for marker, _ in hunk.runs)
            or data == b"".join(hunk.old)
        )

    def _patched_binary(self, patch: FilePatch, data: bytes, path: str) -> bytes:
        from dulwich.pack import apply_delta

        from userland.git.packs import DAMAGE

        ids, text = self._ids(patch), b"".join(patch.preamble)
        parts = re.findall(rb"(?m)^(literal|delta) ([0-9]{1,9})\n((?:[A-Za-z]\S+\n)+)", text)[
            "reverse" in self._args :
        ]
        if not (parts and ids):
            raise Refusal(f"cannot apply binary patch to '{path}' without its data; make it with --binary")
        kind, size, lines = parts[0]
        try:
            packed = b"".join(
                base64.b85decode(line[1:])[: line[0] - (64 if line[0] < 97 else 70)] for line in lines.split()
            )
            result = zlib.decompressobj().decompress(packed, int(size) + 1)
            result = result if kind == b"literal" else b"".join(apply_delta(data, result))
        except DAMAGE:
            result = b""
        if ids != [
            hash_object("blob", side) if id != NULL_ID else id
            for id, side in zip(ids, (data, result), strict=True)
        ]:
            raise Refusal(f"{path}: binary patch does not apply")
        return result

    async def _merged(self, patch: FilePatch, path: str, ours: Entry, mode: int) -> Entry | None:
        repo, ids = self._repo, self._ids(patch)
        if not (id := await lookup(repo, ids[0], "blob") if ids else None):
            return None
        base, theirs = (
            Entry(ours.mode, id),
            await self._stored(mode, self._patched(patch, await repo.objects.blob(id), path)),
        )
        merged = await merge_files(
            repo, {path: base}, {path: ours}, {path: theirs}, ("base", "ours", "theirs")
        )
        self._conflicts |= merged.conflicts
        await repo.session.warn(
            f"Applied patch to '{path}' {'with conflicts' if merged.conflicts else 'cleanly'}."
        )
        return merged.files[path]

    async def carry_out(self) -> int:
        index = self._index
        if "cached" in self._args:
            for path, entry in self._updates.items():
                index.put(path, entry)
            drop_displaced(index, (path for path, entry in self._updates.items() if entry))
        else:
            await write_files(self._repo, index, self._updates, stage=self._indexed)
        for path, stages in self._conflicts.items():
            index.put(path, None)
            index.conflicts[path] = stages
            await self._repo.session.warn(f"U {path}")
        if self._indexed:
            await index.save()
        for path, hunks in self._rejected.items():
            title = encode(f"diff a/{path} b/{path}\t(rejected hunks)\n")
            entry = Entry(REGULAR, self._repo.objects.hold(title + b"".join(map(format_unified, hunks))))
            await write_files(self._repo, index, {f"{path}.rej": entry}, stage=False)
            await self._repo.session.warn(f"Applying patch {path} with {counted(len(hunks), 'reject')}...")
        return int(bool(self._conflicts or self._rejected))
