"""Single files of the work tree: reading them as git would store them, writing and removing them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from kernel.files import Stat
from kernel.text import decode, encode
from userland.git.attributes import Attributes
from userland.git.directory import Directory
from userland.git.index import Index
from userland.git.objects import EXECUTABLE, GITLINK, LINK, REGULAR, Entry, hash_object
from userland.git.paths import ancestors
from userland.ignore import Ignore, Rule, parse_rules

if TYPE_CHECKING:
    from userland.git.repository import Repository

Keep = Literal["hash", "hold", "store"]
"""What becomes of a file that is read: nothing, readable by its id for now, or a stored blob."""


class WorkTree:
    def __init__(self, repo: Repository, top: str) -> None:
        self._repo = repo
        self._fs = repo.task.fs
        self.top = top
        self.directory = Directory(repo.task, top)
        self._trust_mode = repo.config.flag("core.filemode", True)
        self._links = repo.config.flag("core.symlinks", True)
        self._ignores: dict[str, Ignore] = {}
        self.ignore_sources: dict[int, str] = {}
        """The file that each rule came from, by the rule's identity."""

    async def stat(self, path: str) -> Stat | None:
        """Nothing is there if a symbolic link or a file stands on the way."""
        stat = await self._fs.try_stat(f"{self.top}/{path}", follow=False)
        if stat is None or "/" not in path:
            return stat
        parent = f"{self.top}/{path.rpartition('/')[0]}"
        return stat if await self._fs.realpath(parent) == parent else None

    async def obstacle(self, path: str) -> str | None:
        """What stands where `path` needs a directory."""
        for above in ancestors(path):
            stat = await self._fs.try_stat(f"{self.top}/{above}", follow=False)
            if not (stat and stat.is_dir):
                return above if stat else None
        return None

    async def entry(self, path: str, stat: Stat, staged: Entry | None, keep: Keep = "hash") -> Entry | None:
        """What `git add` would record. `None` for what git cannot hold, such as a plain directory."""
        whole, objects = f"{self.top}/{path}", self._repo.objects
        if stat.is_dir:
            head = await self._repo.nested_head(whole)
            return Entry(GITLINK, head) if head else staged if staged and staged.mode == GITLINK else None
        if stat.is_link:
            mode, data = LINK, encode(await self._fs.readlink(whole))
        elif stat.is_file:
            mode = EXECUTABLE if stat.mode & 0o100 and self._trust_mode else REGULAR
            if staged and (
                not self._trust_mode if staged.is_regular else staged.mode == LINK and not self._links
            ):
                mode = staged.mode
            known = staged.id if staged and staged.is_regular else None
            data = await self._repo.attributes.to_git(path, await self._fs.read_file(whole), known)
        else:
            return None
        if keep == "store":
            return Entry(mode, await objects.write("blob", data))
        id = hash_object("blob", data)
        return Entry(mode, objects.hold(data) if keep == "hold" and (mode, id) != staged else id)

    async def current(self, index: Index, path: str, keep: Keep = "hash") -> Entry | None:
        """As `entry`, sparing the reading where the index knows the answer."""
        stat, staged = await self.stat(path), index.files.get(path)
        if stat is None:
            return None
        return staged if staged and index.is_fresh(path, stat) else await self.entry(path, stat, staged, keep)

    async def write(self, path: str, entry: Entry, attributes: Attributes) -> Stat:
        """Put a file in an existing directory, in the place of whatever is there."""
        fs, whole = self._fs, f"{self.top}/{path}"
        present = await fs.try_stat(whole, follow=False)
        if entry.mode == GITLINK:
            await self.make_directory(path)
            return await fs.stat(whole)
        data = await self._repo.objects.blob(entry.id)
        if entry.mode != LINK:
            data = await attributes.to_work(path, data)
        mode = 0o777 if entry.mode == EXECUTABLE else 0o666
        as_link = entry.mode == LINK and self._links
        if present and present.is_dir:
            await self.directory.remove_tree(path)
        elif present and (
            as_link or present.nlink > 1 or present.mode != 0o100000 | mode & ~self._repo.task.umask
        ):
            await fs.unlink(whole)
        await (fs.symlink(decode(data), whole) if as_link else fs.write_file(whole, data, mode))
        return await fs.stat(whole, follow=False)

    async def make_directory(self, path: str) -> None:
        """A file or a link in its place is removed, so that nothing is ever written through a link."""
        whole = f"{self.top}/{path}"
        present = await self._fs.try_stat(whole, follow=False)
        if present and not present.is_dir:
            await self._fs.unlink(whole)
        if not (present and present.is_dir):
            await self._fs.mkdir(whole)

    async def remove(self, path: str) -> None:
        """Remove a file, and the directories that this empties, short of the current one."""
        stat = await self.stat(path)
        if stat and not stat.is_dir:
            await self._fs.unlink(f"{self.top}/{path}")
        elif await self.obstacle(path):
            return
        prefix = self._repo.prefix
        kept = sum(prefix.startswith(above + "/") for above in ancestors(path))
        await self.directory.prune(path + "/" if stat and stat.is_dir else path, kept)

    async def ignores_in(self, directory: str) -> Ignore:
        """The rules in force in a directory."""
        if directory not in self._ignores:
            repo = self._repo
            if directory:
                above = await self.ignores_in(directory.rpartition("/")[0])
            else:
                own = await repo.session.user_file(repo.config, "core.excludesfile", "ignore")
                rules = self._rules(own, repo.config.get("core.excludesfile", "~/.config/git/ignore"))
                rules += self._rules(await repo.directory.text("info/exclude"), ".git/info/exclude")
                above = Ignore().below("", rules)
            name = f"{directory}/.gitignore".lstrip("/")
            self._ignores[directory] = above.below(
                directory, self._rules(await self.directory.text(name), name)
            )
        return self._ignores[directory]

    def _rules(self, text: str, source: str) -> list[Rule]:
        rules = parse_rules(text, self._repo.config.flag("core.ignorecase"))
        self.ignore_sources.update((id(rule), source) for rule in rules)
        return rules

    async def ignoring_rule(self, path: str, is_directory: bool = False) -> tuple[str, Rule | None]:
        """The rule that decides about a path, and what it matched: the path, or a directory above it."""
        for step in [*ancestors(path), path]:
            ignores = await self.ignores_in(step.rpartition("/")[0])
            rule = ignores.deciding_rule(step, is_directory or step != path)
            if rule and not rule.negated:
                break
        return step, rule

    async def is_ignored(self, path: str, is_directory: bool = False) -> bool:
        rule = (await self.ignoring_rule(path, is_directory))[1]
        return rule is not None and not rule.negated
