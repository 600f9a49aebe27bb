"""The sqlite3 command, run on CPython beside SQLite's own shell."""

import os
import subprocess
import sys

import pytest

from pinion import layout

OURS = [sys.executable, "-S", "-m", "guest.sqlite"]
TABLE = """create table t(id integer primary key autoincrement, name text, score real, note);
    insert into t values (1, 'Ada; "L"', 1.5, null), (2, 'it''s <é>', 100, ''), (30, 'a,b', -0.25, 7);
    create index by_name on t(name);"""


def run(command, directory, *arguments, stdin=""):
    directory.mkdir(exist_ok=True)
    (directory / "in.csv").write_text('a,b c\n1,"x,""y"""\n2\n')
    environment = {**os.environ, "PYTHONPATH": str(layout.ROOT), "LANG": "C.UTF-8", "HOME": str(directory)}
    done = subprocess.run(
        [*command, *arguments], input=stdin.encode(), capture_output=True, cwd=directory, env=environment
    )
    return done.stdout.decode(), bool(done.stderr), done.returncode


@pytest.fixture
def agrees(tmp_path):
    def check(*arguments, stdin=""):
        ours = run(OURS, tmp_path / "ours", *arguments, stdin=stdin)
        theirs = run(["sqlite3"], tmp_path / "theirs", *arguments, stdin=stdin)
        assert (ours[0].split("\n"), *ours[1:]) == (theirs[0].split("\n"), *theirs[1:])

    return check


@pytest.mark.parametrize("headers", ["", ".headers on"])
def test_every_mode(agrees, headers):
    modes = ["tabs", "csv", "list", "ascii", "line", "json", "quote", "insert", "insert x", "html"]
    modes += ["box", "table", "markdown", "column"]
    queries = "".join(f".mode {mode}\nselect * from t; select * from t where 0;\n" for mode in modes)
    agrees(stdin=f"{TABLE}\n{headers}\n{queries}")


@pytest.mark.parametrize(
    "script",
    [
        ".tables\n.indexes\n.schema t\n.dump",
        ".mode box\nselect 'a' || char(10) || 'b' as x, 1 as y union select 'c', 2;",
        ".nullvalue -\n.separator \"\\t\"\nselect null, 1e20, 1 / 3.0, 2.0, 1e999;\n.print a 'b c'",
        ".import --csv in.csv n\nselect *, typeof(a) from n;",
        "/* a\ncomment */\n.once out\nselect 1;\nselect\n 2; -- two\n.shell cat out\n",
        "select nothing_;\nselect 1;\n.nonsense\nselect 2",
        ".bail on\ninsert into t(id) values (1);\nselect 1;",
        ".backup copy\ndelete from t;\n.restore copy\nselect count(*) from t;\n.exit 3\nselect 1;",
        "create trigger g after delete on t begin select 1; select 2; end;\n.changes on\ndelete from t;",
    ],
)
def test_scripts(agrees, script):
    agrees(stdin=f"{TABLE}\n{script}")


def test_the_command_line(agrees):
    agrees("-header", "-csv", "my?.db", TABLE, "select * from t")
    agrees("-column", "my?.db", "-cmd", ".width -4", "select id, name from t")
    agrees("my?.db", "select 1", ".nonsense", "select 2")
    agrees("-nonsense")


def test_a_dump_restores_every_value(tmp_path):
    make = """create table "order"(x, y as (1)); create virtual table f using fts5(body); insert into f values ('hi');
        insert into "order" values (0.1 + 0.2), (x'00ff'), (cast(x'ff0041' as text)), ('a\r\n.b;'), (-1e999);"""
    show = "select typeof(x), hex(x), x = 0.1 + 0.2 from \"order\"; select * from f('hi')"
    before = run(OURS, tmp_path, "a.db", make, show)
    assert run(OURS, tmp_path, "b.db", stdin=run(OURS, tmp_path, "a.db", ".dump")[0]) == ("", False, 0)
    assert run(OURS, tmp_path, "b.db", show) == before
    assert run(OURS, tmp_path, "b.db", ".restore absent")[2] == 1
    assert run(OURS, tmp_path, "-readonly", "b.db", "drop table f")[2] == 1
