"""The plumbing for refs."""

from userland.git.errors import GitError
from userland.git.objects import NULL_ID
from userland.git.ref_listing import LISTING_OPTIONS, default_to_head, format_ref, select_refs
from userland.git.refs import HEADS, TAGS, is_valid, short_name
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand
from userland.glob import fnmatch


@Subcommand(
    "for-each-ref",
    "[OPTION]... [PATTERN]...",
    LISTING_OPTIONS + "--count=NUMBER  stop after this many",
    prepare=default_to_head,
)
async def for_each_ref(repo: Repository, args: Args) -> int:
    def wanted(ref: str) -> bool:
        patterns = args.operands or ["refs"]
        return any(ref.startswith(p.rstrip("/") + "/") or fnmatch(ref, p, pathname=True) for p in patterns)

    refs = await select_refs(repo, args, await repo.refs.all(), wanted)
    for ref in list(refs)[: args.number("count", 0) or None]:
        repo.session.print(
            await format_ref(
                repo, args.get("format", "%(objectname) %(objecttype)\t%(refname)"), ref, refs[ref]
            )
        )
    return 0


_SHOW_OPTIONS = """
    --heads  only branches
    --tags  only tags
    --head  HEAD too
    -d, --dereference  show what tags point to as well
    -s, --hash  show only ids
    --abbrev  shorten ids
    --verify  take only full names, which must exist
    -q, --quiet  print nothing
"""


@Subcommand("show-ref", "[OPTION]... [PATTERN]...", _SHOW_OPTIONS)
async def show_ref(repo: Repository, args: Args) -> int:
    refs = {}
    if "verify" in args:
        for name in args.expect(1):
            if not (id := await repo.refs.get(name)):
                raise GitError(
                    "" if "quiet" in args else f"'{name}' - not a valid ref", 1 if "quiet" in args else 128
                )
            refs[name] = id
    else:
        if "head" in args and (head := await repo.head()):
            refs["HEAD"] = head
        prefixes = (
            tuple(prefix for key, prefix in (("heads", HEADS), ("tags", TAGS)) if key in args) or "refs/"
        )
        endings = tuple("/" + pattern for pattern in args.operands) or ""
        refs |= {
            n: id
            for n, id in (await repo.refs.all()).items()
            if n.startswith(prefixes) and f"/{n}".endswith(endings)
        }
    length = None if "abbrev" in args else 40
    for name, id in () if "quiet" in args else refs.items():
        repo.session.print(await repo.abbreviate(id, length) + ("" if "hash" in args else f" {name}"))
        if "dereference" in args and (peeled := (await repo.objects.peel(id))[1]) != id:
            repo.session.print(f"{await repo.abbreviate(peeled, length)} {name}^{{}}")
    return int(not refs)


_REASON = "-m REASON  the entry for the reflog\n"
_SYMBOLIC_OPTIONS = f"""{_REASON}
    -d, --delete  delete it
    --short  shorten the name
    -q, --quiet  say nothing if the ref is not symbolic
"""


@Subcommand("symbolic-ref", "[OPTION]... NAME [REF]", _SYMBOLIC_OPTIONS)
async def symbolic_ref(repo: Repository, args: Args) -> int:
    name, *new = args.expect(1, 2)
    if new:
        if name == "HEAD" and not new[0].startswith("refs/"):
            raise GitError("Refusing to point HEAD outside of refs/")
        await repo.refs.set_symbolic(name, new[0], args.get("m", ""))
    elif not (target := await repo.refs.target(name)):
        if "quiet" in args:
            return 1
        raise GitError(f"ref {name} is not a symbolic ref")
    elif "delete" not in args:
        repo.session.print(short_name(target) if "short" in args else target)
    elif name == "HEAD":
        raise GitError("deleting 'HEAD' is not allowed")
    else:
        await repo.refs.delete(name)
    return 0


@Subcommand(
    "update-ref",
    "[OPTION]... REF NEW [OLD]\n-d REF [OLD]",
    f"{_REASON}-d  delete it\n--no-deref  change a symbolic ref itself",
)
async def update_ref(repo: Repository, args: Args) -> int:
    name, *values = args.expect(1, 2) if "d" in args else args.expect(2, 3)
    ids = [NULL_ID] * ("d" in args)
    for value in values:
        if not (id := NULL_ID if value in ("", NULL_ID) else await lookup(repo, value, "object")):
            raise GitError(f"{value}: not a valid SHA1")
        ids.append(id)
    final, present = await repo.refs.follow(name)
    if ids[1:] and ids[1] != (present or NULL_ID):
        raise GitError(
            f"cannot lock ref '{name}': is at {present or NULL_ID} but expected {ids[1]}",
            1 if "d" in args else 128,
        )
    if ids[0] == NULL_ID:
        await repo.refs.delete(name if "no-deref" in args else final)
    elif final.startswith((HEADS, "HEAD")) and (await repo.objects.read(ids[0]))[0] != "commit":
        raise GitError(f"cannot update ref '{name}': trying to write non-commit object {ids[0]} to a branch")
    else:
        await repo.refs.set(name, ids[0], args.get("m", ""), follow="no-deref" not in args)
    return 0


@Subcommand(
    "check-ref-format",
    "[OPTION]... NAME",
    "--branch  check a branch's name\n--allow-onelevel  accept a name with no slash",
).anywhere
async def check_ref_format(session: Session, args: Args) -> int:
    name = args.expect(1, 1)[0]
    if "branch" not in args:
        return int(not (is_valid(name) and ("/" in name or "allow-onelevel" in args)))
    if name == "HEAD" or not is_valid(HEADS + name):
        raise GitError(f"'{name}' is not a valid branch name")
    session.print(name)
    return 0
