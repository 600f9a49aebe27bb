"""The same scripts here and under real git, with remotes that are directories. Both streams must agree."""

import re

import pytest

from tests.servers.repository import ENVIRONMENT

DATES = {f"GIT_{role}_DATE": "1700000000 +0100" for role in ("AUTHOR", "COMMITTER")}
START = """
exec 2>&1
git() { command git -c init.defaultBranch=main -c pull.rebase=false -c advice.detachedHead=false "$@"; echo "[$?]"; }
change() { echo "$2" >> "$1"; command git add -A; command git commit -qm "$2"; }
{ git init -q --bare hub.git; git clone hub.git a; cd a; change f one; git push; git clone "$HOME/hub.git" ../b; }
"""
SCRIPTS = {
    "refused, merged, pushed": """
        change f two; git push; git push; cd ../b; change g mine; git push; git fetch; git push; git status -sb
        git pull --no-edit; git push; git log --format='%s %T'; git pull; cat .git/FETCH_HEAD""",
    "branches": """
        git switch -qc topic; change f two; git push; git push -u origin HEAD; git push origin topic:other main
        cd ../b; git fetch -v; git branch -a; git fetch origin topic; cat .git/FETCH_HEAD; git fetch origin other:x
        cd ../a; git push origin --delete other; git push origin :nothing; git push origin nothing; cd ../b
        git fetch --prune; git fetch origin nothing; git fetch origin main:main; git ls-remote --symref origin""",
    "force": """
        change f two; git push; git -C ../b pull -q; git commit -q --amend -m again; git push; git push -n -f
        git push --force-with-lease; cd ../b; git fetch origin main:refs/remotes/origin/main; git fetch
        git pull --ff-only; git pull --rebase -q; git log --oneline; change g x; git push -q; cd ../a; change h y
        git push --force-with-lease; git push --porcelain origin +main""",
    "tags": """
        git tag light; git tag -am note v1; git push origin v1; git push --tags; change f two; git tag -am n v2
        git push --follow-tags; git -C ../b fetch; git tag -f light; git push --tags; git push -f origin light
        git -C ../b fetch --tags; git -C ../b fetch --tags -f; git ls-remote --tags origin 'v*'
        git clone -q -b v1 ../hub.git ../c; git -C ../c describe; git clone -b no ../hub.git ../d; ls ..""",
    "rebase": """
        change f two; git push -q; cd ../b; change g mine; echo dirty >> g; git pull --rebase
        git pull -q --rebase --autostash; git log --format='%s %T'; git status -s; cat g""",
    "conflict": """
        change f theirs; git push -q; cd ../b; change f ours; git pull >out; grep -c CONFLICT out; cat f
        git pull""",
    "shallow": """
        change f two; change f three; git push -q; git clone --depth 1 file://$PWD/../hub.git ../c; cd ../c
        git log --oneline; git fetch --depth 2; git log --oneline; change g x; git push -q; git fetch --unshallow
        git log --oneline; git fetch --unshallow; git config remote.origin.fetch""",
    "mistakes": """
        cd ..; git clone hub.git a; git clone nowhere; git init -q e; cd e; git push; git fetch
        git push ../hub.git main
        git fetch no; git clone --depth 0 ../hub.git; cd ../b; git checkout -q --detach; git push
        git push --atomic origin HEAD:refs/heads/new HEAD:refs/tags/t""",
}


@pytest.mark.parametrize("name", SCRIPTS)
async def test_output_and_statuses(name, sh, real, tmp_path):
    env = {key: value for key, value in ENVIRONMENT.items() if key.startswith("GIT_")} | DATES
    ours, theirs = (
        await sh(START + SCRIPTS[name], env=env),
        real("bash", "-c", START + SCRIPTS[name], env=env),
    )

    def plain(text, home):
        text = text.replace(home, "HOME")
        return re.sub(r"\b[0-9a-f]{7}(?:[0-9a-f]{33})?\b", "ID", text) if "merged" in name else text

    assert plain(ours.out, "/home/user") == plain(theirs.out, str(tmp_path))
