"""A rebase in progress: its list of steps, kept in `.git/rebase-merge` as git keeps it, so either can continue."""

from __future__ import annotations

import re

from userland.diff.merge import Favour
from userland.git import committing
from userland.git.branches import check_out, move_head
from userland.git.checkout import WouldOverwrite
from userland.git.errors import GitError, Refusal, Stop, hint
from userland.git.objects import Commit
from userland.git.paths import in_order
from userland.git.refs import HEADS
from userland.git.replay import replay
from userland.git.repository import Repository
from userland.git.revisions import lookup, require_head
from userland.git.stash import end_autostash
from userland.git.survey import survey
from userland.git.trees import write_tree

STATE = "rebase-merge"
TODO = "git-rebase-todo"
_APPROVED = "hooks/rebase-commands"
_VERBS = {
    "p": "pick",
    "r": "reword",
    "e": "edit",
    "s": "squash",
    "f": "fixup",
    "d": "drop",
    "x": "exec",
    "b": "break",
}
_CONFLICT_ADVICE = """Resolve all conflicts manually, mark them as resolved with
"git add/rm <conflicted_files>", then run "git rebase --continue".
You can instead skip this commit: run "git rebase --skip".
To abort and get back to the state before "git rebase", run "git rebase --abort"."""


def steps_in(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]


class Rebase:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    async def get(self, name: str) -> str:
        return (await self._repo.directory.text(f"{STATE}/{name}")).strip()

    async def has(self, name: str) -> bool:
        return await self._repo.directory.has(f"{STATE}/{name}")

    async def put(self, name: str, text: str = "") -> None:
        await self._repo.directory.write(f"{STATE}/{name}", text and text.removesuffix("\n") + "\n")

    async def parse(self, line: str) -> tuple[str, str]:
        """A step's verb, and its commit or command."""
        word, rest = [*line.split(None, 1), ""][:2]
        verb = _VERBS.get(word, word)
        if verb in ("exec", "break", "noop"):
            return verb, rest
        id = await lookup(self._repo, rest.split()[0], "commit") if rest and verb in _VERBS.values() else None
        if id is None:
            raise Refusal(
                f"invalid line: {line}\n"
                "You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'."
            )
        return verb, id

    async def approve_commands(self) -> None:
        """Note the commands that the user has put in the list. An agent can write the list, but not this note."""
        steps = [await self.parse(line) for line in steps_in(await self.get(TODO))]
        if (commands := [text for verb, text in steps if verb == "exec"]) and not self._repo.task.author:
            await self._repo.directory.write(_APPROVED, "\n".join(commands))

    async def _is_approved(self, command: str) -> bool:
        repo = self._repo
        noted = (
            (await repo.directory.text(_APPROVED)).split("\n")
            if repo.session.trusts(repo.directory.path)
            else []
        )
        return bool(repo.task.author) or command in noted  # An agent's commands run confined, as it does.

    async def proceed(self) -> int:
        """Carry out the remaining steps, until one stops or all are done."""
        repo = self._repo
        while todo := steps_in(await self.get(TODO)):
            verb, subject = await self.parse(todo[0])
            await self._forget_stop()
            try:
                stops = await self._step(verb, subject, todo)
            except WouldOverwrite as failure:
                await self.put(TODO, "\n".join(todo))
                raise Refusal(
                    f"{failure}\n" + hint(f"Could not execute '{todo[0]}'. It has been rescheduled.")
                ) from None
            if stops:
                return 0
        head, name = await require_head(repo), await self.get("head-name")
        if name.startswith(HEADS):
            await repo.refs.set(name, head, f"rebase (finish): {name} onto {await self.get('onto')}")
            await repo.refs.set_symbolic("HEAD", name, f"rebase (finish): returning to {name}")
        quiet = await self.has("quiet")
        await self.close()
        if not quiet:
            await repo.session.warn(f"Successfully rebased and updated {name}.")
        return 0

    async def close(self, apply_stash: bool = True) -> None:
        await end_autostash(self._repo, f"{STATE}/autostash", apply_stash)
        await self._repo.directory.remove("REBASE_HEAD", *([] if self._repo.task.author else [_APPROVED]))
        await self._repo.directory.remove_tree(STATE)

    async def abort(self) -> None:
        name, original = await self.get("head-name"), await self.get("orig-head")
        await check_out(self._repo, original, force=True)
        branch = name.removeprefix(HEADS) if name.startswith(HEADS) else None
        await move_head(
            self._repo, branch, original, f"rebase (abort): returning to {name if branch else original}"
        )
        await self.close()

    async def skip(self) -> int:
        await check_out(self._repo, await self._repo.head(), force=True)
        await self._repo.directory.remove(*committing.OPERATION_FILES)
        return await self.proceed()

    async def resume(self) -> int:
        """Commit what the user has staged for the step that stopped, and go on."""
        repo, index = self._repo, await self._repo.index()
        if index.conflicts or (await survey(repo, index)).changed:
            for path in in_order(index.conflicts):
                repo.session.print(f"{path}: needs merge")
            repo.session.print(
                "You must edit all merge conflicts and then\nmark them as resolved using git add"
            )
            return 1
        head, stopped = (
            await require_head(repo),
            await lookup(repo, await self.get("stopped-sha") or "-", "commit"),
        )
        if index.staged() != await repo.files_of(head):
            if not stopped or await self.get("amend") not in ("", head):
                raise Refusal(
                    "you have staged changes in your working tree; commit them, then run 'git rebase --continue'"
                )
            verb = (await self.parse(steps_in(await self.get("done"))[-1]))[0]
            verb = "fixup" if verb == "edit" and await self.has("amend") else verb
            tree = await write_tree(repo.objects, index.staged())
            await self._commit(verb, await repo.objects.commit(stopped), tree, resumed=True)
        await repo.directory.remove(*committing.OPERATION_FILES)
        return await self.proceed()

    async def _forget_stop(self) -> None:
        names = ("stopped-sha", "amend", "message", "author-script", "patch")
        await self._repo.directory.remove("REBASE_HEAD", *(f"{STATE}/{name}" for name in names))

    async def _mark_done(self, todo: list[str]) -> None:
        done = [*steps_in(await self.get("done")), todo[0]]
        await self.put("done", "\n".join(done))
        await self.put("msgnum", str(len(done)))
        await self.put(TODO, "\n".join(todo[1:]))

    async def _step(self, verb: str, subject: str, todo: list[str]) -> bool:
        """Tells whether the step is one to stop after. An interrupted step stays in the list."""
        repo = self._repo
        if verb in ("drop", "noop", "break", "exec"):
            if verb == "exec" and not await self._is_approved(subject):
                raise Refusal(
                    f"'exec {subject}' was not added by you here: review it with 'git rebase --edit-todo'"
                )
            await self._mark_done(todo)
            if verb == "exec":
                await repo.session.warn(f"Executing: {subject}")
                if await repo.session.run(["sh", "-c", subject], repo.work.top):
                    raise Stop(
                        f"warning: execution failed: {subject}\n"
                        "You can fix the problem, and then run\n\n  git rebase --continue\n"
                    )
            return verb == "break"
        commit, head = await repo.objects.commit(subject), await require_head(repo)
        parent = next(iter(await repo.objects.parents(commit)), None)
        base = None if head == await self.get("squash-onto") else head
        if parent == base and verb in ("pick", "edit") and not await self.has("no-ff"):
            await check_out(repo, commit.id)
            await repo.refs.set("HEAD", commit.id, "rebase: fast-forward")
        else:
            options = await self.get("strategy_opts")
            favour: Favour = "ours" if "ours" in options else "theirs" if "theirs" in options else ""
            merged = await replay(repo, await repo.index(), commit, parent, favour=favour, quiet=True)
            if merged.conflicts:
                await self._mark_done(todo)
                await self._note_stop(commit)
                await repo.directory.write(
                    "MERGE_MSG", commit.message + committing.conflict_list(merged.conflicts)
                )
                what = f"{await repo.abbreviate(commit.id)}... {commit.subject}"
                raise Refusal(f"could not apply {what}\n{hint(_CONFLICT_ADVICE)}\nCould not apply {what}")
            if merged.files == merged.ours and commit.tree != await repo.tree_of(parent):
                await repo.session.warn(
                    f"dropping {commit.id} {commit.subject} -- patch contents already upstream"
                )
            else:
                await self._commit(
                    verb, commit, await write_tree(repo.objects, merged.files), following=todo[1:2]
                )
        await self._mark_done(todo)
        if verb == "edit":
            await self._note_stop(commit)
            await self.put("amend", await require_head(repo))
            advice = "Amend it with 'git commit --amend', then run 'git rebase --continue'."
            await repo.session.warn(
                f"Stopped at {await repo.abbreviate(commit.id)}...  {commit.subject}\n{advice}"
            )
        return verb == "edit"

    async def _note_stop(self, commit: Commit) -> None:
        author = commit.author
        values = {"NAME": author.name, "EMAIL": author.email, "DATE": f"@{author.time} {author.zone}"}
        quoted = {key: value.replace("'", "'\\''") for key, value in values.items()}
        await self.put(
            "author-script", "\n".join(f"GIT_AUTHOR_{key}='{value}'" for key, value in quoted.items())
        )
        await self.put("message", commit.message)
        await self.put("stopped-sha", commit.id)
        await self._repo.refs.set("REBASE_HEAD", commit.id)

    async def _commit(
        self, verb: str, commit: Commit, tree: str, resumed: bool = False, following: list[str] | None = None
    ) -> None:
        repo, head = self._repo, await self._repo.objects.commit(await require_head(self._repo))
        folds = verb in ("squash", "fixup")
        message, edit = head.message if folds else commit.message, verb == "reword" or resumed
        if verb == "squash":
            message += "\n" + re.sub(r"\A(?:squash|fixup)! .*\n*", "", commit.message)
            await self.put("squashing")
        # A run of squashes is edited once, at its end.
        if (
            folds
            and await self.has("squashing")
            and not re.match(r"(?:s|squash|f|fixup)\s", "".join(following or ()))
        ):
            await repo.directory.remove(f"{STATE}/squashing")
            edit = True
        if edit and (committing.editor_of(repo) or verb == "reword"):
            draft = f"{message}\n{committing.commented(committing.EDITING_ADVICE)}"
            message = committing.clean_message(
                await committing.settle_message(repo, draft, edit=True), comments=True
            )
            if not message:
                raise GitError("Aborting commit due to empty commit message.", 1)
        message = committing.clean_message(message) if folds else message
        parents, author = (head.parents, head.author) if folds else ((head.id,), commit.author)
        parents = () if head.id == await self.get("squash-onto") else parents
        id = await committing.write_commit(repo, tree, parents, message, author)
        await committing.advance_head(repo, head.id, id, f"rebase ({'continue' if resumed else verb})")
        if edit:
            await committing.print_commit(repo, id, with_date=not resumed or folds)
