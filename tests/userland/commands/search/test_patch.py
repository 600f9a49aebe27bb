"""patch against GNU patch: what it says, and the files that it leaves."""

import pytest

from userland.trees.walk import Walk

TEXT = "".join(f"{n}\n" for n in range(1, 21))
HUNKS = "@@ -2,7 +2,8 @@\n 2\n 3\n 4\n-5\n+five\n+more\n 6\n 7\n 8\n@@ -17,4 +18,3 @@\n 17\n 18\n 19\n-20\n"
UNIFIED = "--- a/f\n+++ b/f\n" + HUNKS
APPLIED = TEXT.replace("\n5\n", "\nfive\nmore\n").removesuffix("20\n")
CONTEXT = "*** f\n--- f\n***************\n*** 4,7 ****\n  4\n! 5\n- 6\n  7\n--- 4,6 ----\n  4\n! five\n  7\n"
CREATE = "--- /dev/null\n+++ b/d/new\n@@ -0,0 +1 @@\n+text\n\\ No newline at end of file\n"
DELETE = "--- a/d/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"
GIT = (
    "diff --git a/f b/g\nsimilarity index 90%\nrename from f\nrename to g\n--- a/f\n+++ b/g\n"
    + HUNKS
    + "diff --git a/d/old b/d/old\nold mode 100644\nnew mode 100755\n"
    + 'diff --git "a/caf\\303\\251" "b/caf\\303\\251"\nnew file mode 100644\nindex 0000000..e69de29\n'
)
CASES = {
    "exact": ("-p1", UNIFIED, TEXT),
    "base names": ("", UNIFIED, TEXT),
    "named file": ("f", HUNKS, TEXT),
    "offset": ("-p1", UNIFIED, "0\n" + TEXT),
    "fuzz": ("-p1", UNIFIED, TEXT.replace("\n2\n", "\ntwo\n")),
    "no fuzz": ("-p1 -F0", UNIFIED, TEXT.replace("\n2\n", "\ntwo\n")),
    "not at the end": ("-p1 --no-backup-if-mismatch", UNIFIED, TEXT + "21\n"),
    "conflict": ("-p1", UNIFIED, TEXT.replace("20", "twenty")),
    "quiet conflict": ("-p1 -s -r bad", UNIFIED, TEXT.replace("20", "twenty")),
    "dry run": ("-p1 --dry-run", UNIFIED, TEXT.replace("20", "twenty")),
    "reverse": ("-p1 -R", UNIFIED, APPLIED),
    "forward": ("-p1 -N", UNIFIED, APPLIED),
    "batch": ("-p1 -t", UNIFIED, APPLIED),
    "force": ("-p1 -f", UNIFIED, APPLIED),
    "backup": ("-p1 -b -z .old", UNIFIED, TEXT),
    "output": ("-p1 -o -", UNIFIED, TEXT),
    "blanks": ("-p1 -l", UNIFIED, TEXT.replace("\n5\n", "\n5  \n")),
    "crlf patch": ("-p1", UNIFIED.replace("\n", "\r\n"), TEXT),
    "crlf file": ("-p1", UNIFIED, TEXT.replace("\n", "\r\n")),
    "context": ("", CONTEXT, TEXT),
    "normal": ("f", "2c2\n< 2\n---\n> two\n5a6\n> six\n9d9\n< 9\n", TEXT),
    "create and delete": ("-p1", DELETE + CREATE, TEXT),
    "delete": ("-p1", DELETE, TEXT),
    "create again": ("-p1 -N", CREATE.replace("new\n", "old\n"), TEXT),
    "git": ("-p1", GIT, TEXT),
    "wrong strip": ("-p0 -t", UNIFIED, TEXT),
    "outside": ("-p1 -f", CREATE.replace("b/d/", "b/../"), TEXT),
    "garbage": ("", "nothing here\n", TEXT),
}


@pytest.mark.parametrize("name", CASES)
async def test_matches_gnu(same, fs, tmp_path, name):
    options, patch, text = CASES[name]
    await same("patch", "-d", "w", *options.split(), stdin=patch, files={"w/f": text, "w/d/old": "old\n"})
    theirs = {
        str(path.relative_to(tmp_path)): (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in (tmp_path / "w").rglob("*")
    }
    ours, walk = {}, Walk(fs)
    for entry in await walk.start("w"):
        if entry.depth:
            ours[entry.path] = entry.stat.mode, entry.stat.is_file and await fs.read_file(entry.path)
        if entry.stat.is_dir and not entry.leaving:
            await walk.enter(entry)
    assert ours == theirs


async def test_an_applied_patch_is_not_applied_again(run, fs):
    result = await run("patch", "-p1", stdin=UNIFIED, files={"f": APPLIED})
    assert result.status == 1
    assert "Reversed (or previously applied) patch detected!" in result.out
    assert await fs.read_file("f") == APPLIED.encode()


async def test_a_malformed_patch_changes_nothing(run, fs):
    result = await run("patch", "-p1", stdin=UNIFIED.replace(" 18\n", "18\n"), files={"f": TEXT})
    assert (result.status, result.err) == (2, "patch: **** malformed patch at line 15: 18\n\n")
    assert await fs.read_file("f") == TEXT.encode()


async def test_links_do_not_lead_out_of_the_directory(run, fs):
    await fs.makedirs("w")
    await fs.makedirs("elsewhere")
    await fs.symlink("../elsewhere", "w/d")
    assert (await run("patch", "-d", "w", "-p1", stdin=CREATE)).status == 1
    assert not await fs.list("elsewhere")
