"""git archive."""

import io
import tarfile
import time
import zipfile
import zlib

from kernel.text import decode
from userland.git.attributes import Attributes
from userland.git.checkout import check_paths
from userland.git.errors import GitError
from userland.git.objects import EXECUTABLE, GITLINK, LINK, TREE
from userland.git.paths import ancestors, directories_of, in_order
from userland.git.repository import Repository
from userland.git.revisions import lookup, resolve
from userland.git.staging import require_any_match
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import read_files

_OPTIONS = """
    --format=FORMAT  tar, tar.gz, tgz or zip; by default as the output's name ends, or else tar
    --prefix=PREFIX  put this before every name
    -o, --output=FILE  write to FILE
"""
_FORMATS = ("tar", "tar.gz", "tgz", "zip")
_PERMISSIONS = {TREE: 0o775, EXECUTABLE: 0o775, LINK: 0o777}
Member = tuple[str, int, bytes]
"""A name, git's mode for it, and its contents."""


@Subcommand("archive", "[OPTION]... TREE [PATH]...", _OPTIONS)
async def archive(repo: Repository, args: Args) -> int:
    name, *paths = args.expect(1)
    output = args.get("output", "")
    form = args.get("format") or next((form for form in _FORMATS if output.endswith("." + form)), "tar")
    if form not in _FORMATS:
        raise GitError(f"Unknown archive format '{form}'")
    members = await _members(repo, await resolve(repo, name, "tree"), paths, args.get("prefix", ""))
    commit = await lookup(repo, name, "commit")
    seconds = ((await repo.objects.commit(commit)).committer if commit else repo.signature()).time
    data = await (_zip if form == "zip" else _tar)(repo, members, seconds)
    data = zlib.compress(data, wbits=31) if form.endswith("gz") else data
    if output:
        await repo.task.fs.write_file(output, data)
    else:
        repo.session.write(data)
    return 0


async def _members(repo: Repository, tree: str, paths: list[str], prefix: str) -> list[Member]:
    pathspec, files = repo.pathspec(paths or ["."]), await read_files(repo.objects, tree)
    check_paths(files)
    attributes, chosen = Attributes(repo, files), pathspec.select(files)
    require_any_match(repo.pathspec(paths), chosen)
    await repo.objects.prefetch(files[path].id for path in chosen if files[path].mode != GITLINK)
    members = {}
    for path in chosen:
        if any([(await attributes.of(step)).get("export-ignore") for step in (*ancestors(path), path)]):
            continue
        name, entry = prefix + path.removeprefix(repo.prefix), files[path]
        if entry.mode == GITLINK:
            members[name + "/"] = TREE, b""
        else:
            data = await repo.objects.blob(entry.id)
            members[name] = entry.mode, await attributes.to_work(path, data) if entry.is_regular else data
    members |= {directory + "/": (TREE, b"") for directory in directories_of(members)}
    return [(name, *members[name]) for name in in_order(members)]


async def _tar(repo: Repository, members: list[Member], seconds: int) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as file:
        for name, mode, data in members:
            info = tarfile.TarInfo(name)
            info.mode, info.mtime, info.uname, info.gname = (
                _PERMISSIONS.get(mode, 0o664),
                seconds,
                "root",
                "root",
            )
            info.type = {TREE: tarfile.DIRTYPE, LINK: tarfile.SYMTYPE}.get(mode, tarfile.REGTYPE)
            info.linkname, info.size = (decode(data), 0) if mode == LINK else ("", len(data))
            file.addfile(info, io.BytesIO(data))
            await repo.session.drain()
    return buffer.getvalue()


async def _zip(repo: Repository, members: list[Member], seconds: int) -> bytes:
    buffer, stamp = io.BytesIO(), max(time.gmtime(min(seconds, 1 << 32))[:6], (1980, 1, 1, 0, 0, 0))
    with zipfile.ZipFile(buffer, "w") as file:
        for name, mode, data in members:
            info = zipfile.ZipInfo(name.encode(errors="replace").decode(), stamp)
            info.external_attr = (mode & 0o170000 | _PERMISSIONS.get(mode, 0o664) & ~0o020) << 16
            file.writestr(info, data, zipfile.ZIP_DEFLATED)
            await repo.session.drain()
    return buffer.getvalue()
