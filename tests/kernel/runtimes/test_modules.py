"""Finding JavaScript modules, compared with Node.js."""

import json
import shutil

from kernel.runtimes.modules import Resolver, Unresolved

EXPORTS = {
    ".": {"browser": "./no.js", "node": {"import": "./i.js", "require": "./r.js"}},
    "./x/*": "./lib/*.js",
    "./x/secret/*": None,
    "./list": [{"deno": "./no.js"}, "./r.js"],
    "./out": "../plain/lib/index.js",
}
PACKAGES = {
    ".": {"name": "own", "exports": "./a.js", "imports": {"#a": "./a.js", "#p/*": "@s/mapped/x/*"}},
    "node_modules/@s/mapped": {"exports": EXPORTS},
    "node_modules/plain": {"main": "lib"},
}
FILES = {f"{name}/package.json": json.dumps(package) for name, package in PACKAGES.items()} | dict.fromkeys(
    ["a.js", "a/index.js", "b.json", "sub/node_modules/near/index.js", "node_modules/near/index.js"]
    + ["node_modules/plain/lib/index.js", "node_modules/broken/package.json"]
    + [f"node_modules/@s/mapped/{name}.js" for name in ("i", "r", "lib/y", "lib/secret/z")],
    "",
)
SPECIFIERS = [
    "../a",
    "../a/",
    "../a.js",
    "../b",
    "./none",
    "own",
    "#a",
    "#p/y",
    "#none",
    "near",
    "plain",
    "plain/lib",
    "plain/lib/index.js",
    "absent",
    "@s/mapped",
    "@s/mapped/x/y",
    "@s/mapped/x/secret/z",
    "@s/mapped/r.js",
    "@s/mapped/list",
    "@s/mapped/out",
]
IN_NODE = """
    import { createRequire } from "module"
    const attempt = (work) => work().catch((error) => error.code)
    for (const name of process.argv.slice(2)) console.log(
        await attempt(async () => createRequire(import.meta.url).resolve(name)),
        await attempt(async () => (await import(name), import.meta.resolve(name).slice(7))))
"""


async def test_names_resolve_as_in_node(run, real, fs, tmp_path):
    async def outcome(name, importing):
        try:
            return await Resolver(fs, importing).resolve(name, "/home/user/sub")
        except Unresolved as failure:
            return failure.code

    await run("true", files=FILES)
    expected = real(
        shutil.which("node"), "sub/main.mjs", *SPECIFIERS, files=FILES | {"sub/main.mjs": IN_NODE}
    ).out
    expected = expected.replace(str(tmp_path), "/home/user").replace(
        "UNSUPPORTED_DIR_IMPORT", "MODULE_NOT_FOUND"
    )
    found = [f"{await outcome(name, False)} {await outcome(name, True)}" for name in SPECIFIERS]
    assert dict(zip(SPECIFIERS, found, strict=True)) == dict(
        zip(SPECIFIERS, expected.splitlines(), strict=True)
    )
    assert await outcome("broken", False) == "ERR_INVALID_PACKAGE_CONFIG"
