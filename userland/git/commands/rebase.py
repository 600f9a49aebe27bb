"""git rebase: working out the steps, and starting them."""

import re
from typing import NamedTuple

from userland.git import committing
from userland.git.branches import check_out, move_head
from userland.git.commands.merge import FAVOUR_OPTION, favour_of
from userland.git.errors import GitError, Refusal, Stop
from userland.git.history import commits_between, merge_bases
from userland.git.objects import Commit
from userland.git.rebase import STATE, TODO, Rebase, steps_in
from userland.git.refs import HEADS
from userland.git.replay import already_applied
from userland.git.repository import Repository
from userland.git.revisions import expand_previous, lookup, require_head
from userland.git.stash import begin_autostash
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.tracking import upstream_of
from userland.git.trees import write_tree

_OPTIONS = f"""
    --onto=COMMIT  replay on COMMIT instead of on UPSTREAM
    --keep-base  replay on the merge base with UPSTREAM
    --root  replay every commit of the branch
    -i, --interactive  edit the list of steps first
    --autosquash  with -i, fold in commits made with --fixup or --squash
    --no-autosquash  do not
    -x, --exec=COMMAND  run COMMAND after each commit
    -f, --force-rebase, --no-ff  make new commits even where the old would do
    {FAVOUR_OPTION}
    --autostash  set local changes aside for the rebase
    --no-autostash  do not
    --no-verify  skip the pre-rebase hook
    -q, --quiet  print less
    --continue  go on after resolving conflicts
    --skip  leave out the current commit and go on
    --abort  give up, and go back to the start
    --quit  give up, and leave things as they are
    --edit-todo  edit the remaining steps
"""
_LEGEND = """
Each line is a step; they run from top to bottom, and a commit whose line is removed is lost.
pick COMMIT    use it                         reword COMMIT  use it, and edit its message
edit COMMIT    use it, and stop to amend it   squash COMMIT  fold it into the one before
drop COMMIT    leave it out                   fixup COMMIT   the same, without its message
exec COMMAND   run a shell command            break          stop here
"""


class _Plan(NamedTuple):
    """The commits that `tip` has and `upstream` lacks go on top of `onto`."""

    branch: str | None
    tip: str
    upstream: str
    onto: str
    onto_name: str


@Subcommand("rebase", "[OPTION]... [UPSTREAM [BRANCH]]", _OPTIONS)
async def rebase(repo: Repository, args: Args) -> int:
    state, started = Rebase(repo), await repo.directory.has(STATE)
    if action := args.last_of("continue", "skip", "abort", "quit", "edit-todo"):
        if not started:
            raise GitError("No rebase in progress?")
        if action in ("continue", "skip"):
            return await (state.resume() if action == "continue" else state.skip())
        await (
            state.abort()
            if action == "abort"
            else state.close(False)
            if action == "quit"
            else _edit_steps(repo)
        )
        return 0
    if started or await repo.directory.has("rebase-apply"):
        raise GitError("a rebase is in progress already: use 'git rebase' with --continue, --skip or --abort")
    names = [await expand_previous(repo, word) for word in args.expect(0, 1 if "root" in args else 2)]
    plan = await _plan(repo, args, names)
    if "no-verify" not in args and await repo.hook("pre-rebase", *names):
        raise GitError("The pre-rebase hook refused to rebase.")
    await _require_clean(repo, args)
    try:
        begun = await _begin(repo, args, plan)
    except BaseException:
        await state.close()
        raise
    if not begun:
        await state.close()
    return await state.proceed() if begun else 0


async def _plan(repo: Repository, args: Args, names: list[str]) -> _Plan:
    if "root" in args:
        # The first commit is replayed on an empty one, which it then replaces.
        empty = await committing.write_commit(repo, await write_tree(repo.objects, {}), [], "", unsigned=True)
        names = [args.get("onto", empty), *names]
    branch, tip = await repo.branch(), await repo.head()
    if names[1:]:
        branch = names[1] if await repo.refs.get(HEADS + names[1]) else None
        tip = await _commit(repo, names[1], "no such branch/commit")
    upstream_name = names[0] if names else upstream_of(repo, branch or "")
    if upstream_name is None:
        raise Stop(
            "There is no tracking information for the current branch.\n"
            "Please specify which branch you want to rebase against."
        )
    upstream, tip = await _commit(repo, upstream_name, "invalid upstream"), tip or await require_head(repo)
    onto_name = args.get("onto", upstream_name)
    onto = await _commit(repo, onto_name, "Does not point to a valid commit")
    if "keep-base" in args:
        onto = next(iter(await merge_bases(repo.objects, upstream, tip)), onto)
    if not names:
        upstream = await fork_point(repo, upstream_name, upstream, tip)
    return _Plan(branch, tip, upstream, onto, onto_name)


async def _commit(repo: Repository, name: str, complaint: str) -> str:
    if id := await lookup(repo, name, "commit"):
        return id
    raise GitError(f"{complaint} '{name}'")


async def fork_point(repo: Repository, ref: str, upstream: str, tip: str) -> str:
    """If the upstream was rewritten, where it was when the branch left it."""
    former = [entry.new for entry in await repo.refs.log(ref) if await repo.objects.has(entry.new)]
    bases = await merge_bases(repo.objects, tip, *former) if former else []
    return (
        bases[0]
        if len(bases) == 1 and bases[0] in former and bases != await merge_bases(repo.objects, tip, upstream)
        else upstream
    )


async def _require_clean(repo: Repository, args: Args) -> None:
    if args.switch("autostash", repo.config.flag("rebase.autostash")):
        await begin_autostash(repo, f"{STATE}/autostash")
    index = await repo.index()
    if (await survey(repo, index)).changed:
        raise Refusal("cannot rebase: You have unstaged changes.\nerror: Please commit or stash them.")
    if index.staged() != await repo.files_of(await repo.head()):
        raise Refusal(
            "cannot rebase: Your index contains uncommitted changes.\nerror: Please commit or stash them."
        )


async def _begin(repo: Repository, args: Args, plan: _Plan) -> bool:
    """Record the steps and go to their base; or tell that there is nothing to do."""
    branch, tip, upstream, onto, onto_name = plan
    state, commits = Rebase(repo), await commits_between(repo.objects, [upstream], tip)
    linear = all(len(commit.parents) == 1 for commit in commits)
    if (
        linear
        and (commits[0].parents[0] if commits else tip) == onto
        and not args.last_of("force-rebase", "interactive", "exec")
    ):
        if args.operands[1:]:
            await check_out(repo, tip)
            await move_head(repo, branch, tip, f"rebase: checkout {args.operands[1]}")
        if "quiet" not in args:
            repo.session.print(f"Current branch {branch} is up to date." if branch else "HEAD is up to date.")
        return False
    commits = [commit for commit in commits if len(commit.parents) < 2]
    applied = await already_applied(repo, commits, await commits_between(repo.objects, [tip], upstream))
    for id in applied:
        await repo.session.warn(f"warning: skipped previously applied commit {await repo.abbreviate(id)}")
    folding = "interactive" in args and args.switch("autosquash", repo.config.flag("rebase.autosquash"))
    groups = _grouped([commit for commit in commits if commit.id not in applied], folding)
    steps = [
        line for group in groups for line in (*group, *(f"exec {command}" for command in args.all("exec")))
    ]
    files = {
        "head-name": HEADS + branch if branch else "detached HEAD",
        "onto": onto,
        "orig-head": tip,
        "interactive": "",
    }
    files |= {name: "" for option, name in (("quiet", "quiet"), ("force-rebase", "no-ff")) if option in args}
    files |= {"strategy": "ort", "strategy_opts": f" --{favour_of(args)}"} if favour_of(args) else {}
    files |= {"squash-onto": onto} if "root" in args and "onto" not in args else {}
    for name, text in {**files, "end": str(len(steps)), TODO: "\n".join(steps or ["noop"])}.items():
        await state.put(name, text)
    if "interactive" in args and not await _edit_steps(repo):
        raise Refusal("nothing to do")
    await state.approve_commands()
    await repo.refs.set("ORIG_HEAD", tip)
    await check_out(repo, onto)
    await move_head(repo, None, onto, f"rebase (start): checkout {onto_name}")
    return True


def _grouped(commits: list[Commit], folding: bool) -> list[list[str]]:
    """Each pick, with the fixups and squashes that name it."""
    groups: list[tuple[Commit, list[str]]] = []
    for commit in commits:
        verb, group = "pick", None
        if folding and (mark := re.fullmatch(r"(fixup|squash)! (?:(?:fixup|squash)! )*(.+)", commit.subject)):
            named = [g for c, g in groups if c.subject == mark[2] or c.id.startswith(mark[2])]
            if named := named or [g for c, g in groups if c.subject.startswith(mark[2])]:
                verb, group = mark[1], named[0]
        if group is None:
            groups.append((commit, group := []))
        group.append(f"{verb} {commit.id} {commit.subject}")
    return [group for _, group in groups]


async def _edit_steps(repo: Repository) -> bool:
    """Tells whether any steps are left."""
    state = Rebase(repo)
    text = await state.get(TODO)
    for id in set(re.findall(r"\b[0-9a-f]{40}\b", text)):
        text = text.replace(id, await repo.abbreviate(id))
    await state.put(TODO, f"{text}\n\n{committing.commented(_LEGEND.lstrip())}")
    editor = repo.task.env.get("GIT_SEQUENCE_EDITOR") or repo.config.get("sequence.editor")
    await committing.edit_file(repo, f"{repo.directory.path}/{STATE}/{TODO}", editor)
    steps = steps_in(await state.get(TODO))
    verbs = [verb for step in steps if (verb := (await state.parse(step))[0]) != "drop"]
    if verbs[:1] in (["squash"], ["fixup"]) and not await state.has("done"):
        raise Refusal(f"cannot '{verbs[0]}' without a previous commit")
    await state.approve_commands()
    return bool(steps)
