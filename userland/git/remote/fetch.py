"""git fetch and git ls-remote."""

from dataclasses import replace

from userland.git.errors import GitError
from userland.git.refs import HEADS, TAGS
from userland.git.remote.addresses import connect, default_remote, is_quiet, remote_names, remotes_for
from userland.git.remote.fetching import Fetch, Fetched, FetchOptions
from userland.git.remote.refspecs import Refspec
from userland.git.remote.transport import WHOLE_HISTORY
from userland.git.repository import NoRepository, Repository, open_repository
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand
from userland.glob import fnmatch

SHARED_OPTIONS = """
    --all  fetch every remote
    -p, --prune  delete remote-tracking refs whose branch is gone
    --no-prune  keep them
    -t, --tags  fetch all tags too
    --no-tags  fetch no tags unasked
    --depth=N  fetch only the last N commits of each ref
    --unshallow  fetch all the history that a shallow clone lacks
    -f, --force  move local refs even where commits are lost
    --dry-run  move no ref
    --progress  show progress, even without a terminal
    -q, --quiet  print nothing
    -v, --verbose  list unchanged refs too
"""


def depth_of(args: Args) -> int | None:
    text = args.get("depth")
    if text is not None and not (text.isascii() and text.isdecimal() and 0 < int(text[:11]) <= WHOLE_HISTORY):
        raise GitError(f"depth {text} is not a positive number")
    return None if text is None else int(text)


def refspecs_of(words: list[str]) -> list[Refspec]:
    """`tag NAME` is short for that tag's refspec."""
    specs, rest = [], iter(words)
    for word in rest:
        if word == "tag":
            if not (name := next(rest, "")):
                raise GitError("you need to specify a tag name")
            word = f"{TAGS}{name}:{TAGS}{name}"
        specs.append(Refspec.parse(word))
    return specs


async def fetch_from(
    repo: Repository, args: Args, name: str, specs: list[Refspec], base: FetchOptions
) -> Fetched:
    """Fetch from one remote, as the command line and the settings say."""
    config, depth = repo.config, depth_of(args)
    if "unshallow" in args:
        if depth:
            raise GitError("options '--depth' and '--unshallow' cannot be used together")
        if not repo.objects.shallow:
            raise GitError("--unshallow on a complete repository does not make sense")
    tags = args.last_of("tags", "no-tags") or config.get(f"remote.{name}.tagopt").removeprefix("--")
    options = replace(
        base,
        depth=WHOLE_HISTORY if "unshallow" in args else depth,
        tags={"tags": True, "no-tags": False}.get(tags),
        prune=args.switch("prune", config.flag(f"remote.{name}.prune", config.flag("fetch.prune"))),
        force="force" in args,
        dry_run="dry-run" in args,
        quiet=is_quiet(repo.task, args),
        verbose="verbose" in args,
    )
    return await Fetch(repo, remotes_for(config, name)[0], options).run(specs)


async def fetch_each(repo: Repository, args: Args, names: list[str]) -> int:
    status = 0
    await repo.directory.write("FETCH_HEAD", "")
    for name in names:
        if "quiet" not in args and len(names) > 1:
            repo.session.print(f"Fetching {name}")
        try:
            status |= (await fetch_from(repo, args, name, [], await _usual(repo, name, append=True))).status
        except GitError as failure:
            await repo.session.warn(f"{failure.label}{failure}\nerror: could not fetch {name}")
            status = 1
    return status


async def _usual(repo: Repository, remote: str, append: bool) -> FetchOptions:
    section = f"branch.{await repo.branch()}"
    merge = repo.config.all(f"{section}.merge") if repo.config.get(f"{section}.remote") == remote else []
    return FetchOptions(append=append, merge=merge, action=" ".join(repo.task.argv[1:]))


@Subcommand(
    "fetch", "[OPTION]... [REMOTE [REFSPEC]...]", SHARED_OPTIONS + "--multiple  every operand is a remote"
)
async def fetch(repo: Repository, args: Args) -> int:
    if "all" in args and args.operands:
        raise GitError("fetch --all does not take a repository argument")
    if "all" in args or "multiple" in args:
        return await fetch_each(repo, args, args.operands or remote_names(repo.config))
    name = args.operands[0] if args.operands else default_remote(repo.config, await repo.branch())
    if name is None:
        return 0
    base = await _usual(repo, name, append=False)
    return (await fetch_from(repo, args, name, refspecs_of(args.operands[1:]), base)).status


_LISTING_OPTIONS = """
    -h, --heads, --branches  only branches
    -t, --tags  only tags
    --refs  neither HEAD nor what tags lead to
    --symref  show which branch HEAD names
    --get-url  print the remote's address, without asking it anything
    --exit-code  status 2 if nothing matches
    -q, --quiet  do not print the address
"""


@Subcommand("ls-remote", "[OPTION]... [REMOTE [PATTERN]...]", _LISTING_OPTIONS).anywhere
async def ls_remote(session: Session, args: Args) -> int:
    try:
        repo = await open_repository(session)
    except NoRepository:
        repo = Repository(session, "/dev/null", None, await session.load_config())  # Empty, and stays so.
    name = args.operands[0] if args.operands else default_remote(repo.config, await repo.branch())
    if name is None:
        raise GitError("No remote configured to list refs from.")
    remote = remotes_for(repo.config, name)[0]
    if "get-url" in args:
        session.print(remote.url)
        return 0
    prefixes = [prefix for prefix, option in ((HEADS, "heads"), (TAGS, "tags")) if option in args]
    listing = await (await connect(repo, remote)).list_refs(prefixes or ["HEAD", "refs/"])
    if not args.operands and "quiet" not in args:
        await session.warn(f"From {remote.shown}")
    rows = []
    for ref, id in sorted(listing.refs.items()):
        rows += [(f"ref: {listing.head}", ref)] * bool(ref == "HEAD" and "symref" in args and listing.head)
        rows.append((id, ref))
        rows += [(listing.peeled[ref], ref + "^{}")] if ref in listing.peeled else []
    lines = [
        f"{value}\t{ref}"
        for value, ref in rows
        if ref.startswith(tuple(prefixes) or "")
        and not ("refs" in args and (ref == "HEAD" or ref.endswith("^{}")))
        and any(fnmatch(f"/{ref}", f"*/{pattern}") for pattern in args.operands[1:] or ["*"])
    ]
    session.print("".join(line + "\n" for line in lines), end="")
    return 2 if "exit-code" in args and not lines else 0
