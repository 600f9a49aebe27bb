"""The `js` command, compared with this machine's Node.js."""

import json
import os
import subprocess
from pathlib import Path

import pytest

SCRIPTS = sorted(Path(__file__).with_name("scripts").iterdir())
MODULES = {
    "main.mjs": """#!/usr/bin/env js
        import fs, { existsSync } from "node:fs"
        import * as all from "./all.mjs"
        import anonymous, { count, bump, "a b" as odd } from "./counter.mjs"
        import common, { named } from "./common.cjs"
        import { fromA } from "./a.mjs"
        import data from "./data.json" with { type: "json" }
        import dual from "dual"
        import { createRequire } from "module"
        bump(); console.log(count, all.count, all.inner.count, Object.keys(all), anonymous(), odd)
        console.log(common, named, fromA, data, dual, fs.existsSync === existsSync, this)
        console.log(import.meta.url.split("/").pop(), (await import("./slow.mjs")).default, await common.later())
        console.log(createRequire(import.meta.url)("dual"), await import("./no.mjs").catch((e) => e.code))
        console.log(await import("./wrong.mjs").catch((e) => e.name))
    """,
    "counter.mjs": """export let count = 0, [x, { y = 2 }] = [1, {}]
        export function bump() { count++; [count] = [count + 1] }
        const z = 5; export { z as "a b" }; export default function () { return y }
        (() => {})()""",
    "all.mjs": 'export * from "./counter.mjs"; export * as inner from "./counter.mjs"; export class K {}',
    "a.mjs": """import { early, late } from "./b.mjs"; export function hoisted() { return "h" }
        export const value = "v"; export const fromA = early + late()""",
    "b.mjs": 'import { hoisted, value } from "./a.mjs"; export const early = hoisted(), late = () => value',
    "slow.mjs": "export default await new Promise((resolve) => setTimeout(resolve, 5, 'slow'))",
    "wrong.mjs": 'import { nothing } from "./b.mjs"',
    "common.cjs": 'exports.named = "import(x)"; exports.later = async () => (await import("./b.mjs")).early',
    "data.json": '{"a": [1]}',
    "node_modules/dual/package.json": '{"type": "module", "exports": {"import": "./i.js", "require": "./r.cjs"}}',
    "node_modules/dual/i.js": "export default 'imported'",
    "node_modules/dual/r.cjs": "module.exports = 'required'",
}
COMMAND_LINES = [
    """node -e 'for (let i = 0; i < 30000; i++) (i % 999 ? console.log : console.error)(i)
        fs.writeSync(1, "direct"); console.log("last"); process.exit()' > out 2>&1; cksum < out""",
    """node -p 'Object.keys(new (require("wasi").WASI)({ version: "preview1" }).wasiImport).sort()'""",
    "node -p '1 + 1'; node -pe 'path.join(...process.argv.slice(1))' a b; node -e 'console.log(process.argv[1])' -- -x",
    "echo 'console.log(process.argv.slice(1))' | node - a; echo 'console.log(await 1)' | node --input-type=module",
    r"""printf '#!/usr/bin/env node\nprocess.stdin.pipe(process.stdout)' > p; chmod +x p; seq 99999 | ./p | cksum""",
    r"""printf 'a\r\n\nb' | node -e '(async () => {
        for await (const line of readline.createInterface(process.stdin)) console.log([line]) })()'""",
    """for s in 'throw 1' 'Promise.reject(1)' 'setTimeout(() => x)' 'process.exit(300)' '(' 'require(`no`)'
    do node -e "$s" 2>e; echo $?; done""",
    "echo 'await new Promise(() => {})' > t.mjs; node t.mjs 2>e; echo $?; node -c t.mjs; echo $?",
    "echo 'global.x = 3' > r.js; node -r ./r.js -p x",
    "yes | node -e 'process.stdin.once(`data`, () => process.stdin.pause())'; echo $?",
]


@pytest.fixture
def as_node(box, tmp_path):
    def check(script, files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            box.write(name, text.encode())
        environment = {"PATH": os.environ["PATH"], "NODE_NO_WARNINGS": "1"}
        real = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True, umask=0o022
        )
        assert real.stdout
        assert real.stderr == ""
        ours = box.sh(script)
        assert (ours.err, ours.out, ours.status) == ("", real.stdout, real.returncode)

    return check


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_scripts_behave_as_in_node(as_node, script):
    as_node(f"node {script.name}", {script.name: script.read_text()})


def test_modules_behave_as_in_node(as_node):
    as_node("node main.mjs", MODULES)


@pytest.mark.parametrize("line", COMMAND_LINES, ids=range(len(COMMAND_LINES)))
def test_command_lines_behave_as_in_node(as_node, line):
    as_node(line, {})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import 'fs'\n\nnull.x", "main.js:3:6"),
        ("let a\nlet b = ;", "main.js:2:9"),
        ("require('http').createServer()", "js does not have the module 'http' of Node.js"),
        ("import { STATUS_CODES } from 'http'; STATUS_CODES[200]", "js does not have the module 'http'"),
        ("require('node:test')", "js does not have the module 'node:test'"),
        ("import { watch } from 'node:fs'", "does not provide an export named 'watch'"),
        ("require('./gone')", "Cannot find module './gone'"),
        ("const f = () => f() + 1; f()", "Maximum call stack size exceeded"),
    ],
)
def test_failures_say_what_and_where(box, source, message):
    box.write("main.js", source)
    result = box.sh("js main.js")
    assert (result.status, message in result.err, "blob:" in result.err) == (1, True, False), result.err


def test_the_prompt(box):
    script = r"""
        see '> '; press 'const a = [6,\r'; see '... '; press '7]\r'; press 'let b = await a[1]\r'
        press 'nope\r'; see ReferenceError; press 'a[0] * b\r'; see 42; press '\4'"""
    assert box.on_terminal("js", script) == 0


def test_raw_keys_and_a_caught_interrupt(box):
    source = """
        process.on("SIGINT", () => process.exit(5))
        console.log("columns" + process.stdout.columns, process.stdin.setRawMode(true).isTTY)
        process.stdin.once("data", (key) => (process.stdin.setRawMode(false), console.log("key" + key[0])))
        setInterval(() => {}, 1000)"""
    box.write("main.js", source)
    assert box.on_terminal("js main.js", r"see columns80; press '\3'; see key3; press '\3'") == 5


def test_fetch_goes_through_the_gate(box, registry):
    registry.files |= {"small": {"a": 1}, "large": b"x" * 3_000_000}
    source = f"""
        const at = (path, options) => fetch({json.dumps(registry.origin)} + path, options)
        console.log(await (await at("/small")).json(), (await (await at("/large")).text()).length)
        const posted = await at("/", {{ method: "POST", body: "é", headers: {{ "content-type": "text/plain" }} }})
        console.log(posted.status, await posted.json(), (await at("/none")).ok)
        console.log(await at("/small", {{ signal: AbortSignal.abort() }}).catch((error) => error.name))
        console.log((await Promise.all(Array.from({{ length: 70 }}, () => at("/small")))).length)"""
    box.write("main.mjs", source)
    expected = "{ a: 1 } 3000000\n201 { body: 'é', type: 'text/plain' } false\nAbortError\n70\n"
    assert box.output("js main.mjs") == expected
