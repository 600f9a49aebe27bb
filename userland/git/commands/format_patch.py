"""git format-patch."""

import posixpath
import textwrap

from kernel.text import encode
from userland.git.dates import show_date
from userland.git.diff.options import DiffOptions
from userland.git.diff.output import render, select_changes
from userland.git.history import Walk
from userland.git.log.pretty import file_name_for
from userland.git.main import VERSION
from userland.git.objects import Commit, split_message
from userland.git.repository import Repository
from userland.git.revisions import require_head, split_operands
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import differing_files

_OPTIONS = """
    --max-count=NUMBER  the last NUMBER commits; also -NUMBER
    --root  every commit up to the one given
    --stdout  print the patches instead of writing files
    -o, --output-directory=DIRECTORY  write the files there
    -n, --numbered  number even a single patch
    -N, --no-numbered  number none
    --subject-prefix=TEXT  instead of PATCH
    --no-signature  do not end with git's version
    -q, --quiet  do not name the files
"""
_MIME = "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"


@Subcommand("format-patch", "[OPTION]... [SINCE | RANGE]", _OPTIONS, digits="max-count")
async def format_patch(repo: Repository, args: Args) -> int:
    revisions, paths = await split_operands(repo, args.before, args.after)
    include, exclude, pathspec = revisions.include, revisions.exclude, repo.pathspec(paths)
    if not exclude and not args.last_of("max-count", "root"):
        include, exclude = [], include or [await require_head(repo)]
    commits: list[Commit] = []
    async for commit in Walk(repo.objects, include or [await require_head(repo)], exclude, pathspec):
        commits += [commit] if len(commit.parents) < 2 else []
        if len(commits) == args.number("max-count", -1):
            break
    options = DiffOptions({"stat", "summary", "patch"}, binary=True, width=72)
    for number, commit in enumerate(reversed(commits), 1):
        count = (
            f" {number:0{len(str(len(commits)))}}/{len(commits)}"
            if args.switch("numbered", len(commits) > 1)
            else ""
        )
        before = await repo.tree_of(next(iter(await repo.objects.parents(commit)), None))
        changes = await select_changes(
            repo, *await differing_files(repo.objects, before, commit.tree, pathspec), options
        )
        mail = encode(_letter(repo, commit, f"[{args.get('subject-prefix', 'PATCH')}{count}]"))
        mail += b"---\n" + await render(repo, changes, options) if changes else b""
        mail += b"" if "no-signature" in args else encode(f"-- \n{VERSION.split()[2]}\n\n")
        if "stdout" in args:
            repo.session.write(b"\n" * (number > 1) + mail)
            continue
        directory = args.get("output-directory", "")
        name = posixpath.join(directory, f"{number:04}-{file_name_for(commit.subject)[:52]}.patch")
        await repo.task.fs.makedirs(directory or ".")
        await repo.task.fs.write_file(name, mail)
        if "quiet" not in args:
            repo.session.print(name)
    return 0


def _header_text(text: str) -> str:
    if text.isascii():
        return text
    plain = (chr(byte) if chr(byte).isalnum() and byte < 128 else f"={byte:02X}" for byte in encode(text))
    return f"=?UTF-8?q?{''.join(plain)}?="


def _letter(repo: Repository, commit: Commit, prefix: str) -> str:
    subject, body = split_message(commit.message)
    title = textwrap.fill(
        f"Subject: {prefix} {_header_text(subject)}",
        78,
        subsequent_indent=" ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return (
        f"From {commit.id} Mon Sep 17 00:00:00 2001\nFrom: {_header_text(commit.author.name)} <{commit.author.email}>\n"
        f"Date: {show_date(commit.author, 'rfc', 0, repo.task.env)}\n{title}\n"
        f"{'' if commit.message.isascii() else _MIME}\n{body}"
    )
