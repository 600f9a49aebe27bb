"""cp against GNU's."""

from tests.userland.twins import cases


@cases("""
    cp a new && cp -v run.sh copy && cp b.txt a && cp a 'two words' e && cp -t e/ empty && cp to-a plain
    cp && cp a && cp missing x && cp a b.txt empty && cp a b.txt missing && cp d x && cp a missing/x
        && cp a x/
    cp a a && cp a to-a && cp to-a a && cp -P to-a a && cp a . && cp a broken && cp broken x && cp -T a d
    cp -r d new && cp -r d e && cp -r d/. e && cp -rT d e && cp -r d a && cp -r d/ x/
    cp -a d new && cp -p a p && cp -a to-a link && cp --preserve=timestamps run.sh t && cp -a d/. e
    cp -rL d new && cp -rH to-d h && cp -r to-d l && cp -d broken b
    cp -n a b.txt && cp -u a b.txt && cp -u b.txt a && cp -i a empty
    cp -vb a b.txt && cp --backup=numbered a b.txt && cp -b a b.txt && cp -S .old a empty && cp -fb a a
    cp -l a hard && cp -s a soft && cp -s a e && cp -lr d new && cp -sf a empty && cp -l a b.txt
    cp -v --parents d/sub/two.c e && cp --parents a missing
    cp --remove-destination b.txt to-a && cp --no-preserve=mode run.sh x && cp --attributes-only a y
    ln d/one.c d/same && cp -a d kept && cp -r d apart
    cp a e/one.c && cp d/one.c e/one.c d/sub && cp a a e
    chmod 500 d/sub && cp -r d new && chmod 4755 a && cp a x && cp -p a y && chmod -R u+w d new
    mkfifo e/pipe && cp -r e new
""")
async def test_matches_gnu(twins, command):
    await twins.check(command)


async def test_large_file(twins):
    await twins.plant({"big": bytes(range(256)) * 9000})
    await twins.check("cp big copy && cp big a")


async def test_into_itself_ends(twins):
    result = await twins.run("cp", "-r", "d", "d/sub")
    assert (result.status, result.err) == (1, "cp: cannot copy a directory, 'd', into itself, 'd/sub/d'\n")
    assert await twins.fs.list("d/sub/d/sub") == {"two.c": 0o100000}


async def test_force_replaces_a_protected_file(twins):
    await twins.fs.chmod("empty", 0o444)
    assert (
        await twins.run("cp", "a", "empty")
    ).err == "cp: cannot create regular file 'empty': Permission denied\n"
    assert (await twins.run("cp", "-f", "a", "empty")).status == 0
    assert await twins.fs.read_file("empty") == b"alpha\n"
