import pytest


@pytest.mark.parametrize(
    ("argv", "before", "after"),
    [
        (["dos2unix"], "\ufeffa\r\nb\rc\nd", "a\nb\rc\nd"),
        (["dos2unix", "-b", "-e"], "\ufeffa\r\nb", "\ufeffa\nb\n"),
        (["dos2unix"], "é\r\n".encode("utf-16"), "é\n"),
        (["unix2dos"], "a\nb\r\nc", "a\r\nb\r\nc"),
    ],
)
async def test_converts_a_stream(run, argv, before, after):
    assert (await run(*argv, stdin=before)).out == after


async def test_converts_files_but_not_binary_ones(run, fs):
    result = await run("dos2unix", "text", "binary", "missing", files={"text": "a\r\n", "binary": "\0\r\n"})
    assert result.status == 1
    assert "Skipping binary file binary" in result.err
    assert [await fs.read_file(name) for name in ("text", "binary")] == [b"a\n", b"\0\r\n"]


async def test_new_file_leaves_the_old_one(run, fs):
    await run("unix2dos", "-n", "old", "new", files={"old": "a\n"})
    assert [await fs.read_file(name) for name in ("old", "new")] == [b"a\n", b"a\r\n"]
