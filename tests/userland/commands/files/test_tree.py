"""tree's drawings."""

import json


async def test_drawing(twins):
    assert (await twins.run("tree", "d")).out == (
        "d\n├── one.c\n├── sub\n│\xa0\xa0 └── two.c\n└── up -> ../a\n\n2 directories, 3 files\n"
    )


async def test_choosing(twins):
    result = await twins.run("tree", "-fi", "-P", "*.c|*.txt", "-I", "sub|to-d", "--prune", "--noreport")
    assert result.out == ".\n./b.txt\n./d\n./d/one.c\n"
    assert (await twins.run("tree", "-diL1")).out == ".\nd\ne\nto-d -> d\n\n4 directories\n"


async def test_gitignore(twins):
    result = await twins.run("tree", "-i", "--gitignore", "d", files={"d/.gitignore": "*.c\n!two.c\n/up\n"})
    assert result.out == "d\nsub\ntwo.c\n\n2 directories, 1 file\n"


async def test_json(twins):
    top, report = json.loads((await twins.run("tree", "-J", "d/sub")).out)
    assert top == {"type": "directory", "name": "d/sub", "contents": [{"type": "file", "name": "two.c"}]}
    assert report == {"type": "report", "directories": 1, "files": 1}


async def test_missing(run):
    result = await run("tree", "missing")
    assert (result.out, result.status) == ("missing  [error opening dir]\n\n0 directories, 0 files\n", 2)
