"""git remote: the list of remotes. Nothing here uses the network, except through `git fetch`."""

from userland.git.errors import GitError, Refusal
from userland.git.main import run_subcommand
from userland.git.refs import HEADS, REMOTES, is_valid
from userland.git.repository import Repository
from userland.git.subcommand import Args, Subcommand
from userland.options import UsageError

_USAGE = """[-v]
add [-f] [-t BRANCH] NAME URL
remove NAME | rename OLD NEW | show NAME | update [NAME]...
get-url [--push] [--all] NAME | set-url [--push] [--add] NAME URL
set-head NAME (BRANCH | -d)"""
_OPTIONS = """
    -v, --verbose  list the addresses too
    -f, --fetch  fetch the new remote
    -t, --track=BRANCH  fetch only this branch
    --push  the address for pushing
    --all  print every address
    --add  add an address, beside the others
    -d, --delete  forget the remote's default branch
"""


@Subcommand("remote", _USAGE, _OPTIONS)
async def remote(repo: Repository, args: Args) -> int:
    action, *args.operands = args.operands or ["list"]
    if action == "list" or (action == "show" and not args.operands):
        for name in sorted(repo.config.subsections("remote")):
            rows = [f"\t{url} (fetch)" for url in _urls(repo, name)[:1]] + [
                f"\t{url} (push)" for url in _urls(repo, name, True)
            ]
            for row in rows if "verbose" in args else [""]:
                repo.session.print(name + row)
        return 0
    if action == "update":
        return max(
            [
                await run_subcommand(repo.session, ["fetch", name])
                for name in args.operands or repo.config.subsections("remote")
            ],
            default=0,
        )
    if action == "add":
        return await _add(repo, args, *args.expect(2, 2))
    if action not in ("remove", "rm", "rename", "get-url", "set-url", "set-head", "show"):
        raise UsageError(f"unknown or unsupported subcommand: `{action}'")
    if (name := args.expect(1, 2)[0]) not in repo.config.subsections("remote"):
        raise Refusal(f"No such remote: '{name}'", 2)
    if action == "get-url":
        repo.session.print("\n".join(_urls(repo, name, "push" in args)[: None if "all" in args else 1]))
    elif action == "set-url":
        file, key = await repo.config_file(), f"remote.{name}.{'pushurl' if 'push' in args else 'url'}"
        file.set(key, args.expect(2)[1], lambda _: "add" not in args)
        await repo.save_config(file)
    elif action == "set-head":
        await _set_head(repo, name, None if "delete" in args else args.expect(2)[1])
    elif action == "show":
        await _show(repo, name)
    else:
        await _move(repo, name, args.expect(2)[1] if action == "rename" else None)
    return 0


def _urls(repo: Repository, name: str, push: bool = False) -> list[str]:
    return (repo.config.all(f"remote.{name}.pushurl") if push else []) or repo.config.all(
        f"remote.{name}.url"
    )


def _check_new(repo: Repository, name: str) -> None:
    if name in repo.config.subsections("remote"):
        raise Refusal(f"remote {name} already exists.", 3)
    if not is_valid(f"{REMOTES}{name}/branch"):
        raise GitError(f"'{name}' is not a valid remote name")


async def _add(repo: Repository, args: Args, name: str, url: str) -> int:
    _check_new(repo, name)
    file = await repo.config_file()
    file.set(f"remote.{name}.url", url)
    for branch in args.all("track") or ["*"]:
        file.add(f"remote.{name}.fetch", f"+{HEADS}{branch}:{REMOTES}{name}/{branch}")
    await repo.save_config(file)
    return await run_subcommand(repo.session, ["fetch", name]) if "fetch" in args else 0


async def _move(repo: Repository, old: str, new: str | None) -> None:
    """Rename a remote, or with `None` remove it."""
    if new:
        _check_new(repo, new)
    elif repo.config.flag(f"remote.{old}.promisor"):
        raise GitError(
            f"'{old}' still holds parts of this clone; change its address with 'git remote set-url' instead"
        )
    file, before, after = await repo.config_file(), f"{REMOTES}{old}/", f"{REMOTES}{new}/"
    file.move_section(f"remote.{old}", new and f"remote.{new}")
    for spec in repo.config.all(f"remote.{old}.fetch") if new else ():
        file.set(f"remote.{new}.fetch", spec.replace(":" + before, ":" + after), spec.__eq__)
    for branch in repo.config.subsections("branch"):
        if repo.config.get(f"branch.{branch}.remote") == old and new:
            file.set(f"branch.{branch}.remote", new)
        elif repo.config.get(f"branch.{branch}.remote") == old:
            file.unset(f"branch.{branch}.remote")
            file.unset(f"branch.{branch}.merge")
    await repo.save_config(file)
    for ref, id in (await repo.refs.all(before)).items():
        if new and (target := await repo.refs.target(ref)):
            await repo.refs.set_symbolic(ref.replace(before, after), target.replace(before, after))
        elif new:
            await repo.refs.set(
                ref.replace(before, after), id, f"remote: renamed {ref} to {ref.replace(before, after)}"
            )
        await repo.refs.delete(ref)


async def _set_head(repo: Repository, name: str, branch: str | None) -> None:
    if branch is None:
        await repo.refs.delete(f"{REMOTES}{name}/HEAD")
    elif await repo.refs.get(f"{REMOTES}{name}/{branch}"):
        await repo.refs.set_symbolic(f"{REMOTES}{name}/HEAD", f"{REMOTES}{name}/{branch}")
    else:
        raise Refusal(f"Not a valid ref: {REMOTES}{name}/{branch}")


async def _show(repo: Repository, name: str) -> None:
    """What was known at the last fetch."""
    prefix, session = f"{REMOTES}{name}/", repo.session
    session.print(f"* remote {name}\n  Fetch URL: {''.join(_urls(repo, name)[:1])}")
    for url in _urls(repo, name, True):
        session.print(f"  Push  URL: {url}")
    session.print(
        f"  HEAD branch: {(await repo.refs.target(prefix + 'HEAD') or '(unknown)').removeprefix(prefix)}"
    )
    if branches := [
        ref.removeprefix(prefix) for ref in await repo.refs.all(prefix) if ref != prefix + "HEAD"
    ]:
        session.print("\n    ".join(["  Remote branches: (status not queried)", *branches]))
