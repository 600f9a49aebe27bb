"""Builds the site from a checkout. Every URL in it is relative, so it works under any path."""

import json
import re
from pathlib import Path

from pinion.hosting import Rules
from pinion.site import licences, packs
from pinion.site.bundles import SOURCES, Bundler, pack, unpack
from pinion.site.entry import entry_page, with_folders
from pinion.site.history import read_history
from pinion.site.output import BuildError, Site, read_tree, tree_digest
from pinion.site.sandbox import add_sandbox
from pinion.site.stamp import stamp
from pinion.site.toolchain import Toolchain

# Pinion uses none of PyScript's editor, terminal or package search.
UNUSED_PYSCRIPT = ("codemirror", "xterm", "index-", "pyodide_graph", "zip-", "mpy-")
LATER_BRIDGES = ("worker.js", "opfs.js", "gathered.js", "pinion.js", "library/")
FIRST_LIBRARIES = ("base.js", "xterm.js")


def assemble(root: Path) -> Site:
    tools = Toolchain(root)
    tools.install()
    site = Site()
    static = read_tree(root / "static")
    bridges = {name: text for name, text in static.items() if re.fullmatch(r"(library/)?[^/]+\.js", name)}
    plain = {
        name: content
        for name, content in static.items()
        if name not in bridges and not name.startswith(("vendor/", "sandbox/", "root/"))
    }
    vendor = _vendor(tools, site.problems)
    imports = json.loads(vendor.pop("imports.json", b"{}"))
    folders = {
        "static": site.add_asset_folder("static", plain | _icons(tools, static["logo.svg"])),
        "vendor": site.add_asset_folder("vendor", vendor),
    }

    manifest, preloads = _add_runtime(site, tools)
    manifest["vendor"] = folders["vendor"]
    bridges["manifest.js"] = f"export default {json.dumps(manifest)};\n".encode()
    bridges[packs.LISTING] = packs.listing({})
    folder = folders["bridges"] = site.add_asset_folder("bridges", bridges)
    preloads += [f"{folder}/{name}" for name in bridges if not name.startswith(LATER_BRIDGES)]
    chunks = sorted({chunk for name in FIRST_LIBRARIES for chunk in imports.get(name, ())})
    preloads += [f"{folders['vendor']}/{name}" for name in (*FIRST_LIBRARIES, *chunks)]
    site.files["pinion.js"] = f'export * from "./{folder}/pinion.js";\n'.encode()
    rules = Rules.read(root / "vercel.json")
    site.files["index.html"] = with_folders(entry_page(tools, rules, preloads), folders)
    site.files["manifest.webmanifest"] = with_folders(static["root/manifest.webmanifest"].decode(), folders)
    site.files["service-worker.js"] = static["root/service-worker.js"]
    site.files["licenses.txt"] = licences.notice(tools)
    stamp(site, read_history(root), rules)
    return site


def _icons(tools: Toolchain, logo: bytes) -> dict[str, bytes]:
    def make() -> bytes:
        with tools.scratch() as scratch:
            tools.run_script("icons.mjs", scratch)
            return pack({f"icons/{name}": image for name, image in read_tree(Path(scratch)).items()})

    recipe = Path(__file__).with_name("icons.mjs").read_bytes()
    return unpack(tools.cached([tools.lock, recipe, logo], make))


def _vendor(tools: Toolchain, problems: list[str]) -> dict[str, bytes]:
    def make() -> bytes:
        with tools.scratch() as scratch:
            tools.run_script("vendor.mjs", scratch)
            return pack(read_tree(Path(scratch)))

    entries = tree_digest(read_tree(tools.root / "static" / "vendor")).encode()
    recipe = Path(__file__).with_name("vendor.mjs").read_bytes()
    try:
        return unpack(tools.cached([tools.lock, recipe, entries], make))
    except BuildError as error:
        problems.append(f"static/vendor: {error}")
        return {}


def _add_runtime(site: Site, tools: Toolchain) -> tuple[dict[str, object], list[str]]:
    """Add Python and all that it imports. Return what the bridges must know, and the scripts to preload."""

    def download(name: str, content: bytes) -> dict[str, object]:
        return {"path": site.add_asset(name, content), "size": len(content)}

    pyodide = read_tree(tools.modules / "pyodide", "pyodide*")
    loader = site.add_asset("pyodide.js", pyodide["pyodide.mjs"])
    glue = site.add_asset("pyodide-asm.js", pyodide["pyodide.asm.mjs"])
    scripts = read_tree(tools.modules / "@pyscript" / "core" / "dist", "*.js")
    scripts = {name: text for name, text in scripts.items() if not name.startswith(UNUSED_PYSCRIPT)}
    pyscript = site.add_asset_folder("pyscript", scripts)
    bundler = Bundler(tools, site.problems)
    own_code = bundler.own_code()
    manifest: dict[str, object] = {
        "pyscript": f"{pyscript}/core.js",
        "loader": loader,
        "glue": glue,
        "pyodideInfo": json.loads(pyodide["pyodide-lock.json"])["info"],
        "wasm": download("pyodide.wasm", pyodide["pyodide.asm.wasm"]),
        "stdlib": download("stdlib.zip", bundler.standard_library()),
        "bundles": {
            place: [
                download(f"{place}.zip", own_code[place]),
                download(f"{place}-libraries.zip", bundler.libraries(place)),
            ]
            for place in SOURCES
        },
        "sandbox": add_sandbox(
            site, tools, bundler, site.add_asset("pyodide.wasm", pyodide["pyodide.asm.wasm"])
        ),
    }
    return manifest, [loader, glue, *(f"{pyscript}/{name}" for name in scripts if name.startswith("core"))]
