"""Ignore rules against git's."""

from userland.ignore import Ignore, parse_rules

TOP = "# note\n*.o\n!keep.o\n/root\nbuild/\ndoc/*.txt\n**/deep/x\na/**/z\nall/**\n\\#hash\nspace\\ \ntrim  \r\n[bc]?\n"
INNER = "!*.o\n/here\n"
PATHS = (
    "x.o,keep.o,d/x.o,sub/x.o,root,d/root,build,doc/a.txt,doc/d/a.txt,d/doc/a.txt,deep/x,d/e/deep/x,a/z,a/d/e/z,"
    "all,all/x,#hash,# note,space ,space,trim,b1,d1,sub/here,sub/d/here,here"
)


def test_agrees_with_git(real):
    real("git", "init", "-q", files={".gitignore": TOP, "sub/.gitignore": INNER})
    paths = PATHS.split(",")
    ignore = Ignore().below("", parse_rules(TOP)).below("sub", parse_rules(INNER))
    theirs = real("git", "check-ignore", "--", *paths).out.splitlines()
    assert [path for path in paths if ignore.ignores(path, False)] == theirs


def test_a_final_slash_means_directories_only():
    ignore = Ignore().below("", parse_rules("build/\n"))
    assert ignore.ignores("d/build", True)
    assert not ignore.ignores("d/build", False)
