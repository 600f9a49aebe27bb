import pytest

from kernel.pipe import make_pipe
from kernel.runtimes import launch


@pytest.mark.parametrize(
    ("argv", "start"), [(["yes"], b"y\ny\n"), (["yes", "a", "b"], b"a b\n"), (["seq", "inf"], b"1\n2\n")]
)
async def test_endless_output_stops_with_its_reader(task, argv, start):
    reading, writing = make_pipe()
    with reading, writing:
        child = await launch(task, argv, fds={1: writing})
        assert await reading.read(4) == start
    assert await child.wait() == 141
