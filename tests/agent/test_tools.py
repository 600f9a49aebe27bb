import pytest

from agent.desk import Desk
from agent.tools import Context, ToolError, commands, files


@pytest.fixture
async def use(task):
    async def ignore(_):
        pass

    desk = Desk(task, "/home/user")
    await desk.prepare(task.network, False, [])

    async def use(tool, **arguments):
        return (await tool.run(Context(desk, ignore), arguments)).output

    yield use
    desk.close()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\nb\nc", b"a\nx\ny\nz"),
        (b"\xef\xbb\xbfa\r\nb\r\nc\r\n", b"\xef\xbb\xbfa\r\nx\r\ny\r\nz\r\n"),
        (b"\xe9\r\nb\nc\r\n", b"\xe9\r\nx\ny\nz\r\n"),
    ],
)
async def test_an_edit_keeps_line_endings_marks_and_stray_bytes(use, fs, before, after):
    await fs.write_file("f", before, 0o755)
    await use(files.edit_file, path="f", old_string="b\nc", new_string="x\ny\nz")
    assert (await fs.read_file("f"), (await fs.stat("f")).mode & 0o777) == (after, 0o755)


async def test_rewriting_a_windows_file_keeps_it_one(use, fs):
    await fs.write_file("f", b"\xef\xbb\xbfa\r\n")
    assert await use(files.read_file, path="f") == "1\ta"
    await use(files.write_file, path="f", content="b\nc\n")
    assert await fs.read_file("f") == b"\xef\xbb\xbfb\r\nc\r\n"


@pytest.mark.parametrize(
    ("old", "why"),
    [("value", r"lines 1 and 2"), ("aa", "more than once"), ("  return valeu", "2\t    return value")],
)
async def test_an_edit_that_is_not_certain_changes_nothing(use, fs, old, why):
    text = b"def f(value):\n    return value\naaa\n"
    await fs.write_file("f", text)
    with pytest.raises(ToolError, match=why):
        await use(files.edit_file, path="f", old_string=old, new_string="x")
    assert await fs.read_file("f") == text


async def test_a_file_that_changed_since_it_was_read_is_not_overwritten(use, fs):
    await fs.write_file("f", b"a")
    await use(files.read_file, path="f")
    await fs.write_file("f", b"a, and the user's work")
    with pytest.raises(ToolError, match="changed since"):
        await use(files.write_file, path="./f", content="b")


@pytest.mark.parametrize(("data", "why"), [("a".encode("utf-16"), "UTF-16"), (b"\x00", "binary")])
async def test_files_that_are_not_text_are_named_as_such(use, fs, data, why):
    await fs.write_file("f", data)
    with pytest.raises(ToolError, match=why):
        await use(files.read_file, path="f")


async def test_reading_a_range(use, fs):
    await fs.write_file("f", b"a\nb\nc\nd\n")
    assert await use(files.read_file, path="f", offset=2, limit=2) == (
        "2\tb\n3\tc\n[The file has 4 lines. Continue with offset 4.]"
    )


async def test_long_output_is_cut_in_the_middle_and_kept_whole(use):
    output = await use(commands.run_command, command="seq 300000")
    assert output.startswith("1\n2\n")
    assert output.endswith("\n300000\n[exit status 0]")
    assert len(output) < 25_000
    assert (
        await use(commands.run_command, command="seq 300000 | cmp - /tmp/output-*.log") == "[exit status 0]"
    )


async def test_time_outs_and_background_jobs(use):
    await use(commands.run_command, command="sleep 0.05; echo late", background=True)
    assert await use(commands.run_command, command="echo a; sleep 9", timeout=1) == "a\n[stopped after 1 s]"
    assert await use(commands.run_command, command="cat /tmp/job-*.log") == "late\n[exit status 0]"
