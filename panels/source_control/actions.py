"""What the panel can do to a repository, with the questions that each step asks."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from app.components import Command, count
from app.dialogs import Choice
from app.workbench import Workbench
from panels.source_control.runner import Runner
from system.protocol.client import CallError
from system.protocol.files import ReadFile
from system.protocol.git import ChangedFile, Discard, RepositoryState, UndoDiscard

_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7}) ")
ADDRESS_LABEL = "Address, or OWNER/NAME on GitHub"
PROJECT = re.compile(r"[\w-][\w.-]*/[\w.-]*[\w-]", re.ASCII)


def address_of(text: str) -> str:
    return f"https://github.com/{text.strip()}" if PROJECT.fullmatch(text.strip()) else text.strip()


class Actions:
    def __init__(self, workbench: Workbench, runner: Runner, state: RepositoryState) -> None:
        self._workbench = workbench
        self._runner = runner
        self._state = state
        self._git = partial(runner.git, state.folder)

    async def _run(self, title: str, *words: str) -> bool:
        return await self._runner.attempt(title, partial(self._git, *words))

    async def _complaint(self, *words: str) -> str | None:
        """For a dialog, which shows a failure itself."""
        try:
            await self._git(*words)
        except CallError as error:
            return str(error)
        return None

    # Changes

    async def stage(self, files: Sequence[ChangedFile]) -> None:
        marked = [file.path for file in files if file.status == "U" and await self._has_markers(file.path)]
        if marked:
            question = f"{marked[0]} still has conflict markers, such as <<<<<<<."
            if not await self._workbench.dialogs.choose(
                "Mark as resolved?", question, Choice("Stage anyway", "danger")
            ):
                return
        await self._run("Staging", "add", "--", *(file.path for file in files))

    async def _has_markers(self, path: str) -> bool:
        try:
            contents = await self._workbench.kernel.call(
                ReadFile(f"{self._state.folder}/{path}", size=8 << 20)
            )
        except CallError:
            return False
        return bool(_MARKER.search(contents.data))

    async def unstage(self, files: Sequence[ChangedFile]) -> None:
        paths = (path for file in files for path in (file.path, file.source) if path)
        await self._run("Unstaging", "reset", "-q", "--", *paths)

    async def discard(self, files: Sequence[ChangedFile]) -> None:
        request = Discard(self._state.folder, [file.path for file in files])
        if await self._runner.attempt("Discarding", partial(self._workbench.kernel.call, request)):
            what = posixpath.basename(files[0].path) if len(files) == 1 else count(len(files), "file")
            self._workbench.notices.toast(
                f"Discarded the changes to {what}.", "info", Command("Undo", self.undo_discard)
            )

    async def undo_discard(self) -> None:
        await self._runner.attempt(
            "Restoring", partial(self._workbench.kernel.call, UndoDiscard(self._state.folder))
        )

    async def commit(self, message: str) -> bool:
        """What is staged or, if nothing is, everything."""
        state = self._state

        async def work() -> None:
            if not state.staged and not state.operation:
                await self._git("add", "-A")
            if state.operation and (state.operation == "rebase" or not message.strip()):
                await self._git(state.operation, "--continue")
            else:
                await self._git("commit", "-q", "-F", "-", stdin=message)

        return await self._runner.attempt("Committing", work)

    async def abort(self) -> None:
        name = self._state.operation
        question = (
            "The files go back to how they were before it began. Conflicts that you have resolved are lost."
        )
        if await self._workbench.dialogs.choose(f"Abort the {name}?", question, Choice("Abort", "danger")):
            await self._run("Aborting", name, "--abort")

    async def set_author(self) -> None:
        async def save(text: str) -> str | None:
            if not (found := re.fullmatch(r"\s*([^<>]*[^<>\s])\s*<([^<>\s]+@[^<>\s]+)>\s*", text)):
                return "Write it as: Ada Lovelace <ada@example.org>"
            for key, value in (("user.name", found[1]), ("user.email", found[2])):
                await self._git("config", "--global", "--", key, value)
            return None

        await self._workbench.dialogs.ask(
            "Who makes your commits?", "Name <email>", "Save", save, self._state.author
        )

    # Remotes

    async def fetch(self) -> None:
        await self._run("Fetching", "fetch", "--all", "--prune")

    async def pull(self) -> None:
        async def work() -> None:
            idle = "up to date" in await self._git("pull", "--no-edit", "--no-stat")
            self._workbench.notices.toast("Already up to date." if idle else "Pulled.", "success")

        await self._runner.attempt("Pulling", work)

    async def push(self) -> None:
        state = self._state
        if not state.remotes and not await self.add_remote():
            return
        remote = "origin" if "origin" in state.remotes or not state.remotes else state.remotes[0]
        follows = state.upstream.partition("/")[2] == state.branch
        if await self._run("Pushing", "push", *([] if follows else ["-u", "--", remote, "HEAD"])):
            self._workbench.notices.toast(f"Pushed {state.branch}.", "success")

    async def add_remote(self) -> bool:
        async def add(text: str) -> str | None:
            return await self._complaint("remote", "add", "--", "origin", address_of(text))

        return bool(
            await self._workbench.dialogs.ask("Where should it go?", ADDRESS_LABEL, "Add remote", add)
        )

    # Branches

    def branch_commands(self) -> list[Command | None]:
        state = self._state
        commands: list[Command | None] = [Command("New Branch…", self.new_branch, "plus"), None]
        for name in state.branches:
            switch = partial(self._run, "Switching", "switch", name)
            commands.append(Command(name, switch, "check" if name == state.branch else "git-branch"))
        for name in state.remote_branches:
            if name.partition("/")[2] not in state.branches:
                commands.append(
                    Command(name, partial(self._run, "Switching", "switch", "--track", name), "cloud")
                )
        return commands if commands[-1] else commands[:-1]

    async def new_branch(self) -> None:
        async def create(name: str) -> str | None:
            return await self._complaint("switch", f"--create={name.strip()}")

        await self._workbench.dialogs.ask("New branch", "Name", "Create", create)
