"""git rev-parse. Its options act in the order given, each on the revisions that follow it."""

from userland.git.errors import GitError
from userland.git.refs import short_name
from userland.git.repository import Repository
from userland.git.revisions import Range, full_ref_name, lookup, require_paths
from userland.git.subcommand import Args, Subcommand

_OPTIONS = """
    --verify  take exactly one revision, which must exist
    -q, --quiet  with --verify, fail silently
    --short[=DIGITS]  shorten the id
    --abbrev-ref  print a ref's short name instead of its id
    --symbolic-full-name  print its full name
    --all  print the ids of all refs
    --branches  print those of the branches
    --tags  print those of the tags
    --show-toplevel  print the top of the work tree
    --show-prefix  print the current directory, from the top
    --show-cdup  print the way up to the top
    --git-dir  print where the repository is
    --git-common-dir  the same
    --absolute-git-dir  the same, as an absolute path
    --git-path=NAME  print where a file of the repository is
    --is-inside-work-tree  print true or false
    --is-inside-git-dir  print true or false
    --is-bare-repository  print true or false
    --is-shallow-repository  print true or false
    --show-object-format  print sha1
    --revision=REVISION  the same as giving it as an operand
"""
_SETS = {"all": "refs/", "branches": "refs/heads/", "tags": "refs/tags/"}


def _in_place(words: list[str]) -> list[str]:
    """Operands become options, which keep their order."""
    pairs = zip(["", *words], words, strict=False)
    return [
        word if word.startswith("-") or last == "--git-path" else f"--revision={word}" for last, word in pairs
    ]


@Subcommand("rev-parse", "[OPTION]... [REVISION]...", _OPTIONS, prepare=_in_place)
async def rev_parse(repo: Repository, args: Args) -> int:
    names, form = args.all("revision"), ""
    verifying = bool(args.last_of("verify", "short"))
    if verifying and (len(names) != 1 or not await lookup(repo, names[0].removeprefix("^"))):
        raise GitError("", 1) if "quiet" in args else GitError("Needed a single revision")
    for key, value in sorted(args.given, key=lambda pair: verifying and pair[0] == "revision"):
        if key in ("abbrev-ref", "symbolic-full-name", "short"):
            form = key if form != "abbrev-ref" else form
        elif key == "revision":
            await _revision(repo, args, value or "", form)
        elif key in _SETS:
            repo.session.print(
                "".join(f"{id}\n" for id in (await repo.refs.all(_SETS[key])).values()), end=""
            )
        elif key not in ("verify", "quiet"):
            repo.session.print(_fact(repo, key, value or ""))
    for word in () if args.after is None else ["--", *args.after]:
        repo.session.print(word)
    return 0


async def _revision(repo: Repository, args: Args, word: str, form: str) -> None:
    revisions = Range()
    if not await revisions.add(repo, word, kind=""):
        repo.session.print(word)
        await require_paths(repo, [word])
    elif form in ("abbrev-ref", "symbolic-full-name"):
        if ref := await full_ref_name(repo, word):
            ref = (await repo.refs.follow(ref))[0]
            repo.session.print(short_name(ref) if form == "abbrev-ref" else ref)
    else:
        length = args.number("short", 0) or None if form else 40
        for sign, ids in (("", revisions.include[:: -1 if revisions.left else 1]), ("^", revisions.exclude)):
            for id in ids:
                repo.session.print(sign + await repo.abbreviate(id, length))


def _fact(repo: Repository, key: str, value: str) -> str:
    path, here = repo.directory.path, repo.task.cwd
    inside = (here + "/").startswith(path + "/")
    near = (
        "."
        if here == path
        else "../" * repo.prefix.count("/") + ".git"
        if path == repo.top + "/.git" and not inside
        else path
    )
    facts = {
        "show-prefix": repo.prefix,
        "show-cdup": "../" * repo.prefix.count("/"),
        "git-dir": path if repo.prefix else near,
        "git-common-dir": near,
        "absolute-git-dir": path,
        "git-path": f"{near}/{value}",
        "is-inside-work-tree": not (repo.bare or inside),
        "is-inside-git-dir": inside,
        "is-bare-repository": repo.config.flag("core.bare"),
        "is-shallow-repository": bool(repo.objects.shallow),
        "show-object-format": "sha1",
    }
    fact = repo.work.top or "/" if key == "show-toplevel" else facts[key]
    return fact if isinstance(fact, str) else str(fact).lower()
