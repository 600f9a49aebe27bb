"""git cat-file, merge-base and cherry."""

from kernel.text import decode
from userland.git.errors import GitError
from userland.git.history import commits_between, is_ancestor, merge_bases
from userland.git.replay import already_applied
from userland.git.repository import Repository
from userland.git.revisions import lookup, require_paths
from userland.git.subcommand import Args, Subcommand

_CAT_OPTIONS = """
    -p  print the object, a tree as a list
    -t  print its kind
    -s  print its size
    -e  only tell whether it exists
    --batch  for each name on standard input, print the id, kind, size and contents
    --batch-check  the same, without the contents
"""


async def _required(repo: Repository, name: str, kind: str = "") -> str:
    if id := await lookup(repo, name, kind):
        return id
    await require_paths(repo, [name] if ":" in name else [])
    raise GitError(f"Not a valid object name {name}")


@Subcommand("cat-file", "(-p | -t | -s | -e | KIND) OBJECT\n--batch | --batch-check", _CAT_OPTIONS)
async def cat_file(repo: Repository, args: Args) -> int:
    session, mode = repo.session, args.last_of("p", "t", "s", "e", "batch", "batch-check")
    if mode in ("batch", "batch-check"):
        return await _batch(repo, mode == "batch")
    *wanted, name = args.expect(1, 1) if mode else args.expect(2, 2)
    id = await _required(repo, name, *wanted)
    if mode == "e":
        return int(not await lookup(repo, id, "object"))
    kind, data = await repo.objects.read(id)
    if mode in ("t", "s"):
        session.print(kind if mode == "t" else str(len(data)))
    elif mode == "p" and kind == "tree":
        for path, entry in (await repo.objects.tree(id)).items():
            session.print(f"{entry.mode:06o} {entry.kind} {entry.id}\t{repo.quote(path)}")
    else:
        session.write(data)
    return 0


async def _batch(repo: Repository, with_contents: bool) -> int:
    """Each answer is sent at once, since the caller may wait for it before asking again."""
    while line := await repo.task.file(0).read_until(b"\n", 1 << 16):
        name = decode(line).removesuffix("\n")
        if id := await lookup(repo, name, "object"):
            kind, data = await repo.objects.read(id)
            repo.session.print(f"{id} {kind} {len(data)}")
            repo.session.write(data + b"\n" if with_contents else b"")
        else:
            repo.session.print(f"{name} missing")
        await repo.session.flush()
    return 0


_BASE_OPTIONS = """
    -a, --all  print all the best common ancestors
    --is-ancestor  only tell whether the first is an ancestor of the second
"""


@Subcommand("merge-base", "[OPTION]... COMMIT COMMIT...", _BASE_OPTIONS)
async def merge_base(repo: Repository, args: Args) -> int:
    ids = [
        await _required(repo, name, "commit") for name in args.expect(2, 2 if "is-ancestor" in args else None)
    ]
    if "is-ancestor" in args:
        return int(not await is_ancestor(repo.objects, *ids))
    bases = await merge_bases(repo.objects, *ids)
    for id in bases if "all" in args else bases[:1]:
        repo.session.print(id)
    return int(not bases)


@Subcommand("cherry", "[-v] [UPSTREAM [BRANCH]]", "-v, --verbose  show subjects too")
async def cherry(repo: Repository, args: Args) -> int:
    names = [*(args.expect(0, 2) or ["@{upstream}"]), "HEAD"][:2]
    upstream, tip = [await _required(repo, name, "commit") for name in names]
    commits = [
        commit for commit in await commits_between(repo.objects, [upstream], tip) if len(commit.parents) < 2
    ]
    applied = await already_applied(repo, commits, await commits_between(repo.objects, [tip], upstream))
    for commit in commits:
        subject = f" {commit.subject}" if "verbose" in args else ""
        repo.session.print(f"{'-' if commit.id in applied else '+'} {commit.id}{subject}")
    return 0
