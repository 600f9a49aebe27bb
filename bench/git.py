"""Times git on a durable workspace beside isomorphic-git on LightningFS, checking that their answers agree."""

import json
from pathlib import Path

from playwright.sync_api import Page

from bench import figures
from bench.inputs import source_tree
from pinion.site.toolchain import Toolchain

FILES, EDITED, SWITCHED = 5000, 50, 500


def peer_files(tools: Toolchain) -> dict[str, bytes]:
    """The script to serve beside the site. `shells.peer_files` installs what it imports."""
    here = Path(__file__).parent
    with tools.scratch() as scratch:
        tools.run("node", here / "bundle.mjs", Path(scratch, "git.js"), here / "git.js")
        return {"git.js": Path(scratch, "git.js").read_bytes()}


def compare(page: Page, rounds: int) -> bool:
    """Print a table, and tell whether the two gave the same counts, contents and commit ids throughout."""
    job = {"files": source_tree(FILES), "rounds": rounds, "edited": EDITED, "switched": SWITCHED}
    page.evaluate("import('./git.js').then(() => {})")
    cases = page.evaluate("job => measureGit(job)", json.dumps(job))
    figures.heading(f"In {FILES:,} files", "Pinion, ms", "isomorphic-git, ms", "Speed-up")
    for name, result in cases.items():
        ours, theirs = result["times"]
        speedup = (
            figures.spread(figures.ratios(theirs, ours), "x", 1) if result["agreed"] else "answers differ"
        )
        figures.row(name, figures.spread(ours, ""), figures.spread(theirs, ""), speedup)
    return all(result["agreed"] for result in cases.values())
