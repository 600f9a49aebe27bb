"""Tab."""

import pytest

from tests.terminal import control


@pytest.fixture(autouse=True)
async def files(fs):
    await fs.makedirs("src/deep")
    for name in ("src/main.py", "src/make.py", "my file's $1.txt", "src/.hidden", "odd\n\x1bname"):
        await fs.write_file(name, b"")


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("printe\t", "printenv x"),
        ("echo a | time printe\t", "echo a | time printenv x"),
        ("echo $(printe\t", "echo $(printenv x"),
        ("cat sr\tmai\t", "cat src/main.py x"),
        ("cat ~/sr\tm\t", "cat ~/src/max"),
        ("cat $HOM\tsr\t", "cat $HOME/src/x"),
        ("echo ${BASH_VERSIO\t", "echo ${BASH_VERSION} x"),
        ("cat my\t", r"cat my\ file\'s\ \$1.txt x"),
        ("cat 'my\t", r"cat 'my file'\''s $1.txt' x"),
        ('cat "my\t', r"""cat "my file's \$1.txt" x"""),
        ("cat od\t", r"cat od$'d\n\Ename' x"),
        ("cd src/\t", "cd src/deep/x"),
        ("echo >sr\t", "echo >src/x"),
        ("date --ref\tsr\t", "date --reference=src/x"),
        ("set -o pipef\t", "set -o pipefail x"),
    ],
)
async def test_completes(user, typed, line):
    user.type(typed + "x")
    await user.until(lambda: user.rows[0] == f"~ $ {line}")


async def test_lists_choices_and_keeps_the_line(user):
    await user.see(r"^deep/ +main.py +make.py\n~ \$ cat src/\Z", after="cat src/\t")
    await user.see(r"^--rfc-email +the format of mail", after=control("u") + "date --rfc-\t")
    await user.see(r"Display all \d+ possibilities", after=control("u") + "\t")


async def test_programmable(user):
    await user.enter("complete -W 'staging production' deploy")
    await user.see(r"deploy production x\Z", after="deploy p\tx")
    await user.enter(
        control("u") + 'f() { compopt -o nospace; COMPREPLY=("$2-$3-$COMP_CWORD"); }; complete -F f g'
    )
    await user.see(r"g a b-a-2x\Z", after="g a b\tx")
