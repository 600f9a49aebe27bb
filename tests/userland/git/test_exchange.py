"""Repositories go from real git to Pinion and back, finished or in the middle of something."""

import pytest

HISTORY = """
for n in 1 2 3 4 5 6; do seq $n 900 > long; put "deep/ü/file $n" $n; save "change $n"; done
ln -s long link; put run '#!/bin/sh'; chmod +x run; head -c 600000 /dev/urandom > big; save kinds
git tag -a v1 -m one HEAD~3; git branch side HEAD~2; put long local; put later x
"""
REPORT = "git status; git ls-files -sv; git log --all -p; git show-ref -d; git cat-file blob HEAD:big | cksum"
CONFLICT = "step f; git switch -qc side; step f side; step g; git switch -q main; step f main;"


@pytest.mark.parametrize(
    "packing",
    [
        "git gc -q --aggressive; git add -N later",
        "git -c repack.useDeltaBaseOffset=false repack -adq; git pack-refs --all; git update-index --index-version 4",
        "git update-index --skip-worktree run; rm run",
    ],
)
async def test_a_repository_of_real_git_is_read_and_continued(twin, packing):
    assert twin.there(HISTORY + packing).status == 0
    await twin.upload()
    work = f"{REPORT}; git tag -d v1; git branch -D side; save more; {REPORT}"
    assert (await twin.here(work)).out == twin.there(work).out
    await twin.check_with_fsck()


async def test_real_git_reads_our_packs_and_index(twin):
    many = "for n in $(seq 150); do put d$((n % 7))/f$n $n; done; seq 90000 > big; save many; put new x; git add -N new"
    ours = await twin.here(f"{many}; ls .git/objects/pack | wc -l >&2; {REPORT}")
    assert ours.err == "2\n"
    await twin.download()
    assert twin.there(REPORT).out == ours.out
    assert twin.there("git fsck --strict && git verify-pack .git/objects/pack/*.idx").status == 0


@pytest.mark.parametrize(
    "start", ["merge side", "cherry-pick main..side", "rebase main side", "revert --no-edit side~"]
)
@pytest.mark.parametrize("begun_here", [True, False])
async def test_either_finishes_what_the_other_began(twin, start, begun_here):
    begin = f"{CONFLICT} git {start}"
    finish = f"put f solved; git add f; git {start.split()[0]} --continue >/dev/null; git log --format=raw; git status"
    if begun_here:
        assert (await twin.here(begin)).status == 1
        await twin.download()
    else:
        assert twin.there(begin).status == 1
        await twin.upload()
    ours = await twin.here(finish)
    assert ours.out == twin.there(finish).out
    assert ours.out.endswith("working tree clean\n")


async def test_a_shallow_clone_ends_where_it_was_cut(twin):
    twin.there(HISTORY + "cd ..; mv repo full; git clone -q --depth 2 file://$PWD/full repo")
    await twin.upload()
    script = "git log --stat --decorate; git blame -s long | head -3; git rev-parse -q --verify HEAD~2"
    assert (await twin.here(script)).out == twin.there(script).out


@pytest.mark.parametrize(
    ("making", "named"),
    [
        ("git update-index --split-index", "'link' extension"),
        ("rm -rf .git; git init -q --object-format=sha256", "objectformat=sha256"),
        ("put .gitattributes 'f ident'; put f changed", "'ident'"),
        ("echo DIRC > .git/index", "index file corrupt"),
        ("git gc -q; chmod +w .git/objects/pack/*; truncate -s 20 .git/objects/pack/*.pack", "is corrupt"),
    ],
)
async def test_what_cannot_be_read_is_named(twin, making, named):
    twin.there(f"step f; {making}")
    await twin.upload()
    result = await twin.here("git status")
    assert (result.status, result.out) == (128, "")
    assert named in result.err
