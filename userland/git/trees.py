"""Between tree objects and flat lists of files."""

from userland.git.errors import GitError
from userland.git.objects import EMPTY_TREE, TREE, Entry, Files, format_tree
from userland.git.paths import directories_of
from userland.git.pathspec import EVERYTHING, Pathspec
from userland.git.store import ObjectStore

MAX_PATH = 4096


async def read_files(objects: ObjectStore, tree: str, pathspec: Pathspec = EVERYTHING) -> Files:
    return (await differing_files(objects, EMPTY_TREE, tree, pathspec))[1]


async def differing_files(
    objects: ObjectStore, old_tree: str, new_tree: str, pathspec: Pathspec = EVERYTHING
) -> tuple[Files, Files]:
    """The files of each tree that the other lacks or has differently. Shared subtrees are not read."""
    sides: tuple[Files, Files] = {}, {}
    level = {"": [old_tree, new_tree]} if old_tree != new_tree else {}
    while level:
        await objects.prefetch((id for pair in level.values() for id in pair), "tree")
        below: dict[str, list[str]] = {}
        for prefix, pair in level.items():
            if len(prefix) > MAX_PATH:
                raise GitError(f"a tree holds a path of more than {MAX_PATH} characters")
            trees = await objects.tree(pair[0]), await objects.tree(pair[1])
            for side, files in enumerate(sides):
                other = trees[1 - side]
                for name, entry in trees[side].items():
                    if other.get(name) == entry:
                        continue
                    path = prefix + name
                    if entry.mode != TREE:
                        if pathspec.everything or pathspec.matches(path):
                            files[path] = entry
                    elif pathspec.may_hold(path):
                        below.setdefault(path + "/", [EMPTY_TREE, EMPTY_TREE])[side] = entry.id
        level = below
    return sides


async def entry_at(objects: ObjectStore, tree: str, path: str) -> Entry | None:
    entry: Entry | None = Entry(TREE, tree)
    for name in filter(None, path.split("/")):
        entry = (await objects.tree(entry.id)).get(name) if entry and entry.mode == TREE else None
    return entry


async def write_tree(objects: ObjectStore, files: Files) -> str:
    trees: dict[str, dict[str, Entry]] = {directory: {} for directory in ["", *directories_of(files)]}
    for path, entry in files.items():
        directory, _, name = path.rpartition("/")
        trees[directory][name] = entry
    for path in sorted(trees, reverse=True)[:-1]:
        directory, _, name = path.rpartition("/")
        if name in trees[directory]:
            raise GitError(f"'{path}' appears as both a file and as a directory")
        trees[directory][name] = Entry(TREE, await objects.write("tree", format_tree(trees[path])))
    return await objects.write("tree", format_tree(trees[""]))


def differing_paths(old: Files, new: Files) -> set[str]:
    return {path for path, entry in new.items() if old.get(path) != entry} | (old.keys() - new.keys())
