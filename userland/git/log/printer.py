"""Prints commits one after another, each with its differences and its part of the graph."""

from collections.abc import Sequence
from dataclasses import replace

from kernel.text import encode
from userland.diff.changes import split_lines
from userland.git.diff.changes import FileChange
from userland.git.diff.combined import combined_patch
from userland.git.diff.options import DiffOptions
from userland.git.diff.output import render, select_changes
from userland.git.log.graph import Graph
from userland.git.log.pretty import Pretty, ReflogNote
from userland.git.objects import Commit
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.repository import Repository
from userland.git.subcommand import Args
from userland.git.trees import differing_files

FORMAT_OPTIONS = """
    --oneline  a line for each commit, with a short id
    --pretty[=FORMAT], --format[=FORMAT]  oneline, short, medium, full, fuller, raw, reference, or placeholders
    --abbrev-commit  shorten each commit's id
    --no-abbrev-commit  do not
    --date=STYLE  default, relative, local, iso, iso-strict, rfc, short, raw, unix or format:STRFTIME
    --relative-date  the same as --date=relative
    --decorate[=HOW]  show the refs of each commit: short, full, auto or no
    --no-decorate  do not
    -m  compare a merge with each of its parents
    --cc  show where a merge differs from all its parents
    --no-show-signature  check no signature (none ever is)
"""


def pretty_for(repo: Repository, args: Args, default: str = "") -> Pretty:
    chosen = args.last_of("oneline", "pretty")
    style = (
        "oneline"
        if chosen == "oneline"
        else args.get("pretty", default or repo.config.get("format.pretty", "medium"))
    )
    pretty = Pretty(repo, style)
    short = "oneline" in args or default == "oneline" or repo.config.flag("log.abbrevcommit")
    pretty.abbreviated = args.switch("abbrev-commit", short)
    pretty.abbrev = 40 if "no-abbrev" in args else args.number("abbrev", 0) or None
    pretty.date = args.get("date", "relative" if "relative-date" in args else pretty.date)
    pretty.with_parents = "parents" in args
    how = args.get("decorate", "short") if "decorate" in args else repo.config.choice("log.decorate", "auto")
    if (
        args.switch("decorate", True)
        and how not in ("no", "false")
        and (how != "auto" or repo.session.on_terminal)
    ):
        pretty.decorate = "full" if how == "full" else "short"
    return pretty


class Printer:
    def __init__(
        self, repo: Repository, pretty: Pretty, diff: DiffOptions, merges: str = "", graph: bool = False
    ) -> None:
        """`merges` is how a merge's differences are shown: not at all, `first-parent`, `m` or `cc`."""
        self._repo, self.pretty, self._diff, self._merges = repo, pretty, diff, merges
        self._graph = Graph(repo.session.paint) if graph else None
        self._end = "\0" if diff.nul else "\n"
        self.started = False
        self._line_ended = True

    async def print(
        self,
        commit: Commit,
        pathspec: Pathspec = EVERYTHING,
        *,
        note: ReflogNote | None = None,
        mark: str = "",
        graph_parents: Sequence[str] = (),
    ) -> None:
        if self._graph:
            self._graph.advance(commit.id, graph_parents)
            self._diff.margin = self._graph.width
        parents = await self._repo.objects.parents(commit) if self._diff.formats else ()
        if len(parents) > 1 and self._merges == "m" and not self._graph:
            for parent in parents:
                if changes := await self._against(parent, commit, pathspec, self._diff):
                    self._emit(await self.pretty.format(commit, note, mark, parent), changes)
        else:
            body = await self._differences(commit, parents, pathspec) if self._diff.formats else None
            self._emit(
                await self.pretty.format(commit, note, mark), body, len(parents) > 1 and self._merges == "cc"
            )
        await self._repo.session.drain()

    async def _changes(
        self, parent: str | None, commit: Commit, pathspec: Pathspec, options: DiffOptions
    ) -> list[FileChange]:
        repo = self._repo
        old, new = await differing_files(repo.objects, await repo.tree_of(parent), commit.tree, pathspec)
        return await select_changes(repo, old, new, options)

    async def _against(
        self, parent: str | None, commit: Commit, pathspec: Pathspec, options: DiffOptions
    ) -> bytes:
        return await render(self._repo, await self._changes(parent, commit, pathspec, options), options)

    async def _differences(self, commit: Commit, parents: Sequence[str], pathspec: Pathspec) -> bytes | None:
        repo, options = self._repo, self._diff
        if len(parents) < 2 or self._merges in ("first-parent", "m"):
            return await self._against(parents[0] if parents else None, commit, pathspec, options) or None
        if not self._merges:
            return None
        counts = replace(options, formats=options.formats - {"patch", "raw", "name-only", "name-status"})
        body = await self._against(parents[0], commit, pathspec, counts) if counts.formats else b""
        sides = [{c.path: c for c in await self._changes(id, commit, pathspec, options)} for id in parents]
        paths = [path for path in sides[0] if all(path in side for side in sides)]
        body += b"\n" * bool(body and paths and "patch" in options.formats)
        for path in paths:
            before, after = [side[path].old for side in sides], sides[0][path].new
            if "patch" in options.formats:
                body += await combined_patch(repo, path, before, after, options)
            elif options.formats - counts.formats:
                status = "".join(side[path].status for side in sides) + "\t"
                body += encode(
                    ("" if "name-only" in options.formats else status) + repo.quote(path) + self._end
                )
        return body

    def _emit(self, text: str, body: bytes | None, combined: bool = False) -> None:
        session, pretty, graph = self._repo.session, self.pretty, self._graph
        if self.started and not pretty.terminated:
            session.print(graph.gap() if graph and self._line_ended else "", self._end)
        self.started, self._line_ended = True, text.endswith("\n")
        silent = not (pretty.style or pretty.template)
        session.print(_beside(graph, text) if graph else text, "")
        if pretty.terminated and not silent:
            session.print(graph.padding() if graph and self._line_ended else "", self._end)
        if body is None:
            return
        margin = graph.padding() if graph else ""
        if (pretty.style != "oneline" or combined) and not silent:
            session.print(
                margin + ("---" if {"stat", "patch"} <= self._diff.formats and not combined else "")
            )
        session.write(b"".join(encode(margin) + line for line in split_lines(body)) if graph else body)


def _beside(graph: Graph, text: str) -> str:
    """Each line after a row of the graph, then the rows that are left over."""
    before, rows = graph.rows()
    lines = text.removesuffix("\n").split("\n")
    rows += [graph.padding()] * (len(lines) - len(rows))
    lines += [""] * (len(rows) - len(lines))
    joined = [*before, *(row + line for row, line in zip(rows, lines, strict=True))]
    return "\n".join(joined) + "\n" * text.endswith("\n")
