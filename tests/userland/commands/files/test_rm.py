"""rm, rmdir and unlink against GNU's."""

from tests.userland.twins import cases


@cases("""
    rm a to-d broken && rm -v b.txt && rm missing && rm -f missing empty/x && rm && rm -f
    rm d && rm -d d && rm -dv e && rm -r . && rm -r d/.. && rm -r to-d && rm -rv d/sub/ && rm -rf d
    rm -i a && rm -ri d && rm -I a b.txt empty run.sh && rm -if a && rm -fi missing
    rmdir d && rmdir a && rmdir missing && rmdir --ignore-fail-on-non-empty d && rmdir -v e && rmdir
    mkdir -p x/y/z d/sub/k && rmdir -pv x/y/z/ && rmdir -p d/sub/k
    unlink a && unlink d && unlink missing && unlink && unlink a b
""")
async def test_matches_gnu(twins, command):
    await twins.check(command)


async def test_answers(twins):
    await twins.check("rm -ri d/sub", stdin=b"y\ny\ny\n")


async def test_root_is_preserved(run):
    result = await run("rm", "-rf", "//")
    assert result.status == 1
    assert "dangerous" in result.err


async def test_only_the_cause_of_a_failure_is_reported(twins):
    await twins.fs.chmod("d/sub", 0o555)
    result = await twins.run("rm", "-rf", "d")
    assert result.err == "rm: cannot remove 'd/sub/two.c': Permission denied\n"
    assert list(await twins.fs.list("d")) == ["sub"]
