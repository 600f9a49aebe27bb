"""git cherry-pick and git revert. The list of commits to go is kept as git keeps it, so either can continue."""

from userland.git import committing
from userland.git.checkout import WouldOverwrite, undo_merge
from userland.git.commands.merge import FAVOUR_OPTION, favour_of
from userland.git.config import ConfigFile
from userland.git.errors import GitError, Refusal, hint
from userland.git.history import Walk
from userland.git.main import run_subcommand
from userland.git.objects import Commit
from userland.git.replay import replay
from userland.git.repository import Repository
from userland.git.revisions import Range, expand_previous, require_head, resolve
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import write_tree

_SHARED = f"""
    -n, --no-commit  only stage the changes
    -e, --edit  edit each message
    --no-edit  do not
    -m, --mainline=NUMBER  for a merge, the parent to compare it with
    -s, --signoff  add a Signed-off-by line
    {FAVOUR_OPTION}
    --continue  go on after resolving conflicts
    --skip  leave out the current commit and go on
    --abort  give up, and go back to the start
    --quit  give up, and leave things as they are
"""
_PICK_OPTIONS = f"""{_SHARED}
    -x  note in the message which commit was picked
    --allow-empty  keep commits that were empty
    --keep-redundant-commits  keep commits that become empty too
"""
_TODO, _HEADS = "sequencer/todo", {"cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}
_SAVED_AS = {"x": "record-origin"}


@Subcommand("cherry-pick", "[OPTION]... COMMIT...", _PICK_OPTIONS)
async def cherry_pick(repo: Repository, args: Args) -> int:
    return await _Sequence(repo, args, "cherry-pick").run()


@Subcommand("revert", "[OPTION]... COMMIT...", _SHARED)
async def revert(repo: Repository, args: Args) -> int:
    return await _Sequence(repo, args, "revert").run()


class _Sequence:
    def __init__(self, repo: Repository, args: Args, name: str) -> None:
        self._repo, self._args, self._name = repo, args, name
        self._reverts = name == "revert"

    def _failure(self, why: str) -> Refusal:
        return Refusal(f"{why}\nfatal: {self._name} failed", 128)

    async def run(self) -> int:
        repo, args, directory = self._repo, self._args, self._repo.directory
        if action := args.last_of("continue", "skip", "abort", "quit"):
            return await self._resume(action)
        commits = await self._commits()
        if len(commits) == 1:
            return await self._step(commits[0])
        if await directory.has("sequencer"):
            advice = hint(f'try "git {self._name} (--continue | --abort | --quit)"')
            raise self._failure(f"{self._name} is already in progress\n{advice}")
        await directory.write("sequencer/head", await require_head(repo) + "\n")
        options = await ConfigFile.load(repo.task.fs, f"{directory.path}/sequencer/opts")
        for key, value in args.given:
            options.set(
                *("options.edit", "false")
                if key == "no-edit"
                else (f"options.{_SAVED_AS.get(key, key)}", value or "true")
            )
        await options.save()
        return await self._work_through(commits)

    async def _commits(self) -> list[Commit]:
        repo, revisions = self._repo, Range()
        for word in self._args.expect(1):
            if not await revisions.add(repo, await expand_previous(repo, word)):
                raise GitError(f"bad revision '{word}'")
        if not revisions.exclude:
            return [await repo.objects.commit(id) for id in dict.fromkeys(revisions.include)]
        if not (commits := await Walk(repo.objects, revisions.include, revisions.exclude).all()):
            raise self._failure("empty commit set passed")
        return commits if self._reverts else commits[::-1]

    async def _work_through(self, commits: list[Commit]) -> int:
        repo, verb = self._repo, "revert" if self._reverts else "pick"
        lines = [f"{verb} {await repo.describe(commit.id)}\n" for commit in commits]
        for at, commit in enumerate(commits):
            await repo.directory.write(_TODO, "".join(lines[at:]))
            await repo.directory.write("sequencer/abort-safety", f"{await repo.head()}\n")
            if status := await self._step(commit):
                return status
        await repo.directory.remove_tree("sequencer")
        return 0

    async def _resume(self, action: str) -> int:
        repo, directory = self._repo, self._repo.directory
        stopped = await directory.has("CHERRY_PICK_HEAD") or await directory.has("REVERT_HEAD")
        todo = [line.split() for line in (await directory.text(_TODO)).splitlines() if line[:1] not in "#"]
        if action != "quit" and not (stopped or todo):
            raise self._failure("no cherry-pick or revert in progress")
        if action in ("abort", "skip"):
            await self._go_back(action == "abort")
        if action in ("abort", "quit"):
            await directory.remove(*committing.OPERATION_FILES)
            await directory.remove_tree("sequencer")
            return 0
        saved = (await ConfigFile.load(repo.task.fs, f"{directory.path}/sequencer/opts")).settings("")
        if action == "continue" and stopped:
            edit = ["--edit"] if repo.session.on_terminal else ["--no-edit", "--cleanup=strip"]
            if status := await run_subcommand(repo.session, ["commit", *edit]):
                return status
        keys = {"options.record-origin": "x"}
        given = [(keys.get(s.key, s.key.removeprefix("options.")), s.value) for s in saved]
        self._args = Args(
            [("no-" + key, None) if value == "false" else (key, value) for key, value in given], [], None
        )
        self._reverts = bool(todo) and todo[0][0] == "revert"
        return await self._work_through(
            [await repo.objects.commit(await resolve(repo, row[1])) for row in todo[1:]]
        )

    async def _go_back(self, to_start: bool) -> None:
        repo, head = self._repo, await require_head(self._repo)
        target = (await repo.directory.text("sequencer/head")).strip() if to_start else ""
        if target and (await repo.directory.text("sequencer/abort-safety")).strip() != head:
            await repo.session.warn("warning: You seem to have moved HEAD. Not rewinding, check your HEAD!")
            return
        await undo_merge(repo, await repo.index(), await repo.files_of(target or head))
        await repo.refs.set("HEAD", target or head, f"reset: moving to {target or head}")
        await repo.directory.remove(*committing.OPERATION_FILES)

    async def _parent(self, commit: Commit) -> str | None:
        parents, number = await self._repo.objects.parents(commit), self._args.number("mainline", 0)
        if len(parents) > 1 and not number:
            raise self._failure(f"commit {commit.id} is a merge but no -m option was given.")
        if not 0 <= number <= len(parents):
            raise self._failure(f"commit {commit.id} does not have parent {number}")
        return parents[max(number - 1, 0)] if parents else None

    def _message(self, commit: Commit, parent: str | None) -> str:
        message = commit.message
        if self._reverts:
            merge = f", reversing\nchanges made to {parent}" if len(commit.parents) > 1 else ""
            message = f'Revert "{message.partition(chr(10))[0]}"\n\nThis reverts commit {commit.id}{merge}.\n'
        elif "x" in self._args:
            message = committing.with_trailer(message, f"(cherry picked from commit {commit.id})")
        if "signoff" in self._args:
            message = committing.with_trailer(message, f"Signed-off-by: {self._repo.signature().person}")
        return message

    async def _step(self, commit: Commit) -> int:
        repo, args, name = self._repo, self._args, self._name
        index, head, parent = await repo.index(), await repo.head(), await self._parent(commit)
        committing.require_resolved(index, "Reverting" if self._reverts else "Cherry-picking")
        if "no-commit" not in args and index.staged() != await repo.files_of(head):
            advice = hint("commit your changes or stash them to proceed.")
            raise self._failure(f"your local changes would be overwritten by {name}.\n{advice}")
        try:
            merged = await replay(repo, index, commit, parent, reverse=self._reverts, favour=favour_of(args))
        except WouldOverwrite as failure:
            raise self._failure(str(failure)) from None
        message = self._message(commit, parent)
        await repo.directory.write(
            "MERGE_MSG", message + (committing.conflict_list(merged.conflicts) if merged.conflicts else "")
        )
        if ("no-commit" in args) == self._reverts or (self._reverts and merged.conflicts):
            await repo.refs.set(_HEADS[name], commit.id)
        if merged.conflicts:
            advice = hint(
                f'After resolving the conflicts, mark them with\n"git add/rm <pathspec>", then run\n'
                f'"git {name} --continue".\n'
                f'You can instead skip this commit with "git {name} --skip".\n'
                f'To abort and get back to the state before "git {name}",\nrun "git {name} --abort".'
            )
            verb = "revert" if self._reverts else "apply"
            raise Refusal(
                f"could not {verb} {await repo.abbreviate(commit.id)}... {commit.subject}\n{advice}"
            )
        if "no-commit" in args:
            return 0
        was_empty = "allow-empty" in args and commit.tree == await repo.tree_of(parent)
        if merged.files == merged.ours and not (was_empty or "keep-redundant-commits" in args):
            return await run_subcommand(repo.session, ["commit", "--no-edit", "--no-verify"])
        if args.switch("edit", self._reverts and repo.session.on_terminal):
            return await run_subcommand(repo.session, ["commit", "--edit", "--no-verify", "--allow-empty"])
        tree, author = await write_tree(repo.objects, merged.files), None if self._reverts else commit.author
        id = await committing.write_commit(repo, tree, filter(None, [head]), message, author)
        await committing.advance_head(repo, head, id, name)
        await repo.hook("post-commit")
        await committing.print_commit(repo, id, with_date=True)
        return 0
