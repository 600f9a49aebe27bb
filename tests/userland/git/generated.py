"""Seeded scripts of random work, for what no list of examples covers."""

import inspect
import random
import shlex
import textwrap

PATHS = ("a", "b", "c", "d/a", "d/e", "d/f/g", "h", "h/i")


def graph(seed):
    """A tangle of commits, drawn."""
    rng, lines = random.Random(seed), ["t=$(git write-tree)"]
    for number in range(22):
        parents = rng.sample(
            range(max(0, number - 8), number), min(number, rng.choice([1, 1, 1, 2, 2, 3, 0]))
        )
        options = "".join(f" -p $c{parent}" for parent in parents)
        lines.append(f"tick; c{number}=$(git commit-tree $t{options} -m {number})")
    tips = " ".join(f"$c{number}" for number in rng.sample(range(12, 22), 4))
    pairs = [f"$c{rng.randrange(22)} $c{rng.randrange(22)}" for _ in range(4)]
    return "\n".join(
        [
            "; ".join(lines),
            f"git log --graph --format=%s {tips}",
            f"git log --graph --date-order --format=%s {tips}",
            *(f"git merge-base --all {pair}; git rev-list {pair.replace(' ', '...')}" for pair in pairs),
        ]
    )


def _edited(rng, lines, count):
    lines = list(lines)
    for _ in range(count):
        at, source = rng.randrange(len(lines)), rng.randrange(len(lines))
        lines[at : at + rng.choice([0, 0, 1, 2, 6])] = lines[source : source + rng.choice([0, 1, 3, 8])]
    return lines


def edits(seed):
    """Two people move pieces of real code about; then their work is compared and merged."""
    rng, source = random.Random(seed), inspect.getsource(textwrap).splitlines()
    start = rng.randrange(len(source) - 120)
    base = source[start : start + 120]
    old, ours, theirs = (shlex.join(lines) for lines in (base, _edited(rng, base, 5), _edited(rng, base, 5)))
    return (
        f"put f {old}; save base; git branch side; put f {ours}; save ours\n"
        f"git switch -q side; put f {theirs}; save theirs\n"
        "git diff main~ main; git diff main; git diff --histogram main; git blame -s f\n"
        "git merge main; cat f"
    )


def work(seed):
    """Everyday commands in no sensible order, with the whole state shown after each."""
    rng = random.Random(seed)

    def path():
        return rng.choice(PATHS)

    def branch():
        return rng.choice(["main", "one", "two"])

    def write():
        name = path()
        lines = [f"{name}-{n}-{rng.choice('xxxxxxxxy')}" for n in range(9)]
        return f"put {name} {' '.join(lines)}"

    actions = [
        (10, write),
        (2, lambda: f"rm -rf {path()}"),
        (1, lambda: f"chmod +x {path()}"),
        (2, lambda: f"git add {path()}"),
        (7, lambda: "save work"),
        (2, lambda: f"git mv {path()} {path()}"),
        (1, lambda: f"git rm -r {rng.choice(['', '--cached'])} {path()}"),
        (6, lambda: f"git checkout -q {branch()}"),
        (1, lambda: f"git checkout {branch()} -- {path()}"),
        (1, lambda: f"git restore {rng.choice(['', '--staged'])} {path()}"),
        (4, lambda: f"git merge -q {branch()} || {{ git status -s; git merge --abort; }}"),
        (2, lambda: f"git cherry-pick {branch()} || {{ git status -s; git cherry-pick --abort; }}"),
        (2, lambda: f"git rebase -q {branch()} || {{ git status -s; git rebase --abort; }}"),
        (1, lambda: f"git reset -q {rng.choice(['--hard', '--mixed', '--keep'])} {branch()}"),
        (2, lambda: f"git stash -q {rng.choice(['', '-u'])}"),
        (2, lambda: "git stash pop -q || { git status -s; git reset -q --hard; }"),
    ]
    chosen = rng.choices([action for _, action in actions], [weight for weight, _ in actions], k=45)
    show = "echo $?; git status -s -uall; git rev-parse HEAD; grep -r --exclude-dir=.git y . | sort"
    start = [f"{write()}; {write()}; {write()}; save base; git branch one; git branch two"]
    return "\n".join(start + [f"{action()}; {show}" for action in chosen])
