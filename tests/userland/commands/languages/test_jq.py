"""jq against answers recorded from jq 1.8.2."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from userland.commands.languages.jq.reader import JsonReader
from userland.commands.languages.jq.scanner import Scanner
from userland.commands.languages.jq.writer import dump

DOCUMENT = '{"a": 1, "b": [1, 2, 3], "c": {"d": null}, "s": "héllo wörld"}\n'
RECORDED = Path(__file__).with_name("jq_filters.txt").read_text("utf-8").strip().split("\n\n")[1:]
FILES = {
    "one": '{"n":1}\n',
    "two": "2 3",
    "filter": ".n + 1",
    "lib/m.jq": "module {v: 1}; def double: . * 2;",
    "lib/d.json": "5",
}

COMMAND_LINES = [
    (["."], '{"b":[1,{}],"a":[]}', '{\n  "b": [\n    1,\n    {}\n  ],\n  "a": []\n}\n', 0),
    (["-S", "--tab", "."], '{"b":1,"a":2}', '{\n\t"a": 2,\n\t"b": 1\n}\n', 0),
    (["-c", "."], '[1.10,-0,1E2,01,nan,"\\ud800"]', '[1.10,-0,1E+2,1,null,"\ufffd"]\n', 0),
    (["-j", ".[]"], '["a",1,"b"]', "a1b", 0),
    (["--raw-output0", ".[]"], '["a","b\\u0000"]', "a\0", 5),
    (["-a", "."], '"é😀"', '"\\u00e9\\ud83d\\ude00"\n', 0),
    (
        ["-Cc", "."],
        '[null,"x"]',
        '\x1b[1;39m[\x1b[0m\x1b[0;90mnull\x1b[0m\x1b[1;39m,\x1b[0m\x1b[0;32m"x"\x1b[0m\x1b[1;39m]\x1b[0m\n',
        0,
    ),
    (["-R", "."], "a\n\nb", '"a"\n""\n"b"\n', 0),
    (["-Rs", "."], "a\nb\n", '"a\\nb\\n"\n', 0),
    (["-sc", ".", "one", "two"], "", '[{"n":1},2,3]\n', 0),
    (["-sc", "."], "", "[]\n", 0),
    (["-nc", "[inputs]"], "1 2\n3", "[1,2,3]\n", 0),
    (["-c", "[., input]"], "1 2 3", "[1,2]\n", 5),
    (["-r", "input_filename", "one"], "", "one\n", 0),
    (["-f", "filter", "one"], "", "2\n", 0),
    (["-c", "--stream", "."], '{"a":[1,[]],"b":', '[["a",0],1]\n[["a",1],[]]\n[["a",1]]\n', 5),
    (["-c", "--seq", "."], "\x1e[1\x1e[2]\n", "\x1e[2]\n", 0),
    (["-nc", "--arg", "a", "-1", "--argjson", "b", "[2]", "$ARGS.named"], "", '{"a":"-1","b":[2]}\n', 0),
    (["-nc", "$ARGS.positional", "--args", "1", "--jsonargs", "1"], "", '["1",1]\n', 0),
    (["-nc", "--slurpfile", "s", "two", "--rawfile", "r", "two", "[$s, $r]"], "", '[[2,3],"2 3"]\n', 0),
    (["-nc", "-L", "lib", 'import "m" as m; import "d" as $d; $d[0] | m::double'], "", "10\n", 0),
    (["-nc", "-L", "lib", '"m" | modulemeta'], "", '{"v":1,"deps":[],"defs":["double/0"]}\n', 0),
    (["-n", "-1"], "", "-1\n", 0),
    (["-e", "."], "1 null", "1\nnull\n", 1),
    (["-e", "empty"], "1", "", 4),
    (["-n", '1, ("bye" | halt_error(7)), 2'], "", "1\n", 7),
    (["."], "1 ]", "1\n", 5),
    ([".", "missing", "two"], "", "2\n3\n", 2),
    (["-n", "undefined"], "", "", 3),
    (["--nonsense"], "", "", 2),
]


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case[:40])
async def test_filter(run, case):
    program, _, expected = case.partition("\n")
    result = await run("jq", "-c", program, stdin=DOCUMENT)
    assert (result.out, result.err) == (expected + "\n", "")


@pytest.mark.parametrize(("words", "stdin", "stdout", "status"), COMMAND_LINES)
async def test_command_line(run, words, stdin, stdout, status):
    result = await run("jq", *words, stdin=stdin, files=FILES)
    assert (result.out, result.status) == (stdout, status)


async def test_a_large_document_that_needs_the_exact_scanner(run):
    text = "[" + '{"n": 1, "s": "x"},' * 2000 + "nan] 7"
    assert (await run("jq", "length", stdin=text)).out == "2001\n7\n"


async def test_errors_say_where(run):
    result = await run("jq", ".a", stdin='{"a":1}\n2\n{"a": 3,}\n')
    assert result.err == (
        'jq: error (at <stdin>:2): Cannot index number with string ("a")\n'
        "jq: parse error: Expected another key-value pair at line 3, column 9\n"
    )


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('[]{}"\\ é😀\n,'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"\\]'), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(_JSON, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]), st.booleans())
def test_blocks_may_end_anywhere(documents, size, indent, escaped):
    texts = [json.dumps(document, indent=indent, ensure_ascii=escaped) for document in documents]
    data, reader = "\n".join(texts).encode(), JsonReader()
    batches = [reader.feed(data[at : at + size]) for at in range(0, len(data), size)] + [reader.feed(b"")]
    assert not any(batch.error for batch in batches)
    assert [dump(value) for batch in batches for value in batch.values] == [
        dump(Scanner().scan(text)) for text in texts
    ]
