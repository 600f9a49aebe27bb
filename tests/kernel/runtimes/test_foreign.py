"""Choosing a runtime, from a file or from a task's type."""

import pytest

from kernel.files import BytesFile
from kernel.runtimes.wasm import runtime_for

HEADER = b"\0asm\1\0\0\0"


def importing(*modules):
    body = bytes([len(modules)]) + b"".join(bytes([len(name)]) + name + b"\1f\0\0" for name in modules)
    return HEADER + b"\0\x82\1" + bytes(130) + b"\2" + bytes([len(body)]) + body


@pytest.mark.parametrize(
    ("module", "runtime"),
    [
        (importing(b"wasi_snapshot_preview1"), "wasi"),
        (importing(b"gojs", b"gojs"), "gojs"),
        (importing(b"go"), "gojs"),
        (HEADER, "wasi"),
    ],
)
async def test_imports_choose_the_runtime(task, module, runtime):
    assert await runtime_for(task, BytesFile(module)) == runtime


@pytest.mark.parametrize(
    ("module", "reason"),
    [
        (importing(b"env"), "it imports env.f, which neither WASI preview 1 nor Go provides"),
        (b"\0asm\x0d\0\1\0", "it is a WebAssembly component"),
        (importing(b"gojs")[:-5], "the WebAssembly module is damaged"),
        (HEADER + b"\2" + b"\xff" * 9, "the WebAssembly module is damaged"),
    ],
)
async def test_a_module_that_cannot_run_says_why(sh, module, reason):
    result = await sh("chmod +x m; ./m", files={"m": module})
    assert (result.status, f"./m: cannot execute: {reason}" in result.err) == (126, True)


async def test_a_script_is_known_by_its_suffix_unless_it_has_an_interpreter(sh):
    files = {"a.mjs": "echo no", "b.js": "#!/bin/sh\necho yes", "js": "echo too"}
    result = await sh("chmod +x *; ./a.mjs; ./b.js; ./js", files=files)
    assert (result.out, result.err.startswith("js: this program runs in a browser")) == ("yes\ntoo\n", True)


async def test_the_type_file(sh):
    script = """
        k=/proc/$(cat /proc/new); cat $k/type; echo ruby > $k/type; echo wasi > $k/type; cat $k/type
        echo text > $k/cmd; echo start > $k/ctl; cat $k/wait; echo js > $k/type"""
    result = await sh(script, files={"text": "plain"})
    assert result.out == "auto\nwasi\n126\n"
    for reason in ("one of auto, python, wasi, js, gojs", "not a WebAssembly module", "already started"):
        assert reason in result.err
