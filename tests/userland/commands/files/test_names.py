"""basename, dirname, readlink and realpath against GNU's."""

from tests.userland.twins import cases


@cases("""
    basename a/b.c .c && basename -a / // a/ '' && basename -s .c .c x.c && basename a b c && basename -z a/b
    dirname a a/b / //a a//b// '' /a/b && dirname
    readlink to-a a && readlink -n to-d && readlink -v a && readlink -f to-d/up broken x x/y a/
        && readlink -e broken
    readlink -m x/../to-d/y/z a/b && ln -s loop loop && readlink -f loop && readlink -m loop/x
    realpath to-d/sub/.. . x x/y a/.. '' && realpath -s to-d/up x/y && realpath -e x && realpath -m x/y/../z
    ln -s d/sub s && realpath -L s/.. && realpath -P s/.. && realpath --relative-to=e d/sub e .
    realpath --relative-base=d d/one.c a && realpath --relative-base=d --relative-to=d/sub d/one.c a
""")
async def test_matches_gnu(twins, command):
    await twins.check(command)
