"""rg against ripgrep."""

import json
import shlex
import shutil

import pytest

FILES = {
    "r/.git/info/exclude": "secret\n",
    "r/.gitignore": "*.log\n!keep.log\n/build/\ndocs/**/tmp\n",
    "r/.hidden": "foo\n",
    "r/secret": "foo\n",
    "r/a.log": "foo\n",
    "r/keep.log": "foo\n",
    "r/build/x.py": "foo\n",
    "r/docs/a/tmp": "foo\n",
    "r/docs/guide.md": "Foo bar\n\nfoo foo\n    café foo\nend",
    "r/src/.ignore": "gen*\n",
    "r/src/b.log": "foo\n",
    "r/src/build/y.py": "def foo(a,\n        b):\n    return 12\n",
    "r/src/gen.py": "foo\n",
    "r/src/main.rs": "fn foo() {}\n",
    "r/blob": b"foo\0bar\n",
    "plain/.gitignore": "x\n",
    "plain/x": "foo\n",
}
COMMANDS = r"""
foo r
foo r/src
foo plain
--no-require-git foo plain
--files r
--files
--files --hidden -g '!.git' r
-l --no-ignore foo r
-luu foo r
-l --no-ignore-vcs foo r
-l --no-ignore-parent foo r/src
-l --max-depth 1 foo r
-l --max-filesize 10 foo r
-l -g '*.{py,rs}' foo r
-l -g '!src' foo r
-l -g 'r/docs/**' foo r
-l --iglob '*.MD' foo r
-l -tpy -trust foo r
-l -Tpy foo r
-l --type-add 'k:keep.*' -tk foo r
-tnonsense foo r
--files-without-match bar r/docs r/src
-c foo r
-ci --include-zero bar r/docs r/src
--count-matches foo r/docs
-n -C1 -e return -e café r
-S foo r/docs
-S Foo r/docs
-wo 'caf\w' r
-x 'foo foo' r
-vn foo r/docs
-F 'foo(' r
-m1 -i foo r/docs
--heading -n foo r
--heading -A1 -e Foo -e café -e def r
--vimgrep foo r/docs
--column -b foo r/docs/guide.md
-p foo r/docs
--color=always -o --column foo r/docs
-I -o '\d+' r
-r '[$1|${n}|$$]' '(f)(?P<n>o+)' r/docs
-or '$1' 'return (\d+)' r
--trim café r
-M8 foo r/docs
-M8 --max-columns-preview foo r/docs
--passthru -n café r/docs/guide.md
-Un 'a,\n\s+b' r
-Uo '(?s)foo\(.*?\)' r
-U --column '(?i)foo' r/docs/guide.md
-Uvn 'a,\n\s+b' r/src/build
'a,\n' r
-P 'foo(?=\()' r
'foo(?=\()' r
'foo(' r
'foo() {' r
foo r/blob
-a foo r/blob
-c foo r/blob
-l0 foo r
-q foo r
nothing r
foo missing r/docs
"""


@pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
@pytest.mark.parametrize("command", COMMANDS.strip().split("\n"))
async def test_matches_ripgrep(same, command):
    await same("rg", "--sort=path", *shlex.split(command), files=FILES, env={"TERM": "xterm"})


async def test_reads_standard_input_when_it_is_redirected(run):
    assert (await run("rg", "-n", "b", stdin="a\nb\n", files={"f": "b\n"})).out == "2:b\n"


async def test_json(run):
    result = await run("rg", "--json", "é.", "f", files={"f": "one\naéb\n"})
    records = [json.loads(line) for line in result.out.splitlines()]
    assert [record["type"] for record in records] == ["begin", "match", "end", "summary"]
    assert records[1]["data"] == {
        "path": {"text": "f"},
        "lines": {"text": "aéb\n"},
        "line_number": 2,
        "absolute_offset": 4,
        "submatches": [{"match": {"text": "éb"}, "start": 1, "end": 4}],
    }
