import pytest


@pytest.mark.parametrize(
    "line",
    [
        "split -l2",
        "split -3 a part",
        "split -b7 -d",
        "split -C9 -a1",
        "split -n3 a",
        "split -n l/3 a",
        "split -n r/3",
        "split -n l/2/3 a",
        "split -e -n l/30 a",
        "split -l1 --numeric-suffixes=8 -a1",
        "split -l3 --additional-suffix=.txt --verbose",
        "split -l1 -b1",
        "split -l0",
    ],
)
async def test_pieces(agrees, line):
    data = "one\ntwo\na much longer line\n\nend"
    await agrees(line, data, a=data)


async def test_suffixes_widen(agrees):
    await agrees("split -b1 -d a", a="x" * 95)


async def test_never_overwrites_its_input(agrees):
    assert (await agrees("split -l1 xaa", xaa="1\n2\n")).status == 1


async def test_filter(agrees):
    await agrees("split -l2 --filter='echo $FILE; wc -l'", "1\n2\n3\n")
