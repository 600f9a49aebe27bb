import pytest

DATA = bytes(range(0, 256, 5)) + bytes(70) + b"text\n\t\x7f"


@pytest.mark.parametrize(
    "line",
    [
        "xxd",
        "xxd -p",
        "xxd -ps -c8 -u",
        "xxd -i",
        "xxd -i a",
        "xxd -b",
        "xxd -e",
        "xxd -a",
        "xxd -g1 -c5 -l12 -o 16",
        "xxd a out",
        "xxd missing",
    ],
)
async def test_formats(agrees, line):
    for data in (b"", b"abc", DATA):
        await agrees(line, data, a=data)


@pytest.mark.parametrize("options", [[], ["-a"], ["-p"]])
async def test_reverting_restores_the_bytes(run, options):
    dump = await run("xxd", *options, stdin=DATA)
    assert (await run("xxd", "-r", *options, stdin=dump.stdout)).stdout == DATA


async def test_patches_a_file(agrees):
    await agrees("xxd -r - a", "00000002: 5858\n", a="abcdef")
