"""Endless and over-deep programs, in all three languages."""

import asyncio

import pytest

from kernel.files import BytesFile, Capture
from kernel.runtimes import launch
from kernel.signals import SIGINT


@pytest.mark.parametrize(
    ("argv", "stdin"),
    [
        (["awk", "BEGIN { while (1); }"], b""),
        (["awk", "function f(n) { return n ? f(n - 1) + f(n - 1) : 1 } BEGIN { f(60) }"], b""),
        (["jq", "-n", "until(false; .)"], b""),
        (["jq", "-n", "def f: f; f"], b""),
        (["jq", "-n", "last(repeat(1))"], b""),
        (["jq", "-n", "reduce range(infinite) as $n (0; .)"], b""),
        (["jq", "-n", "[range(999)] | .[] as $a | .[] as $b | .[] as $c | .[] | empty"], b""),
        (["bc"], b"while (1) {}\n"),
    ],
)
async def test_an_endless_program_can_be_interrupted(task, argv, stdin):
    with Capture() as output:
        child = await launch(task, argv, task.env, {0: BytesFile(stdin), 1: output, 2: output})
        await asyncio.sleep(0.02)
        assert child.status is None
        child.signal(SIGINT)
        assert await child.wait() == 130


@pytest.mark.parametrize(
    ("argv", "stdin"),
    [
        (["awk", "function f() { f() } BEGIN { f() }"], ""),
        (["awk", "BEGIN { print " + "(" * 5000 + "1" + ")" * 5000 + " }"], ""),
        (["awk", "BEGIN { print " + "x+" * 5000 + "1 }"], ""),
        (["awk", "BEGIN { " + "while (x) " * 40 + "; }"], ""),
        (["jq", "-n", "def f: 1 + f; f"], ""),
        (["jq", "-n", "[" * 5000 + "]" * 5000], ""),
        (["jq", "-n", ".+" * 5000 + "1"], ""),
        (["jq", "-n", "reduce range(9000) as $n ({}; .a = [.a]) | 1"], ""),
        (["jq", "-n", "def f($a): f([$a]); f(0)"], ""),
        (["jq", "-n", "def f(g): f(g + 1); f(0)"], ""),
        (["jq", "-n", "until(false; {a: .})"], ""),
        (["awk", "function f(a) { a[0]; f(a[1]) } BEGIN { f(x) }"], ""),
        (["jq", "."], "[" * 20000),
        (["jq", "."], '["]",' * 20000),
        (["bc"], "define f() { return f() }\nf()\n"),
        (["bc"], "(" * 5000 + "1" + ")" * 5000 + "\n"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_too_much_depth_is_a_clean_error(run, argv, stdin):
    result = await run(*argv, stdin=stdin)
    assert result.out == ""
    assert "deep" in result.err or "depth" in result.err


@pytest.mark.parametrize("producer", ["awk 'BEGIN { for (;;) print 1 }'", "jq -n 'repeat(1)'"])
async def test_an_endless_producer_ends_with_its_pipe(sh, producer):
    assert (await sh(f"{producer} | head -n 2")).out == "1\n1\n"
