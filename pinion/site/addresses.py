"""The default sources of packages, taken from the tools that own them, for the kernel's bundle."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import asdict, replace

from pinion.site.output import BuildError
from pinion.site.toolchain import Toolchain

_DISTRIBUTION = re.compile(r"packageBaseUrl\?\?`(https://[^`]+)/`")


def default_addresses(tools: Toolchain) -> dict[str, bytes]:
    """The generated file, by its path in the bundle."""
    # An installed wheel imports this module, but never builds, and has no `userland` on its path.
    from userland.packages.addresses import GENERATED, from_pip

    pips = from_pip()
    if not pips.index:
        raise BuildError("building the site needs pip, for the address of its default index")
    npm = tools.cached([b"npm's registry", tools.lock], _npm_registry).decode()
    addresses = replace(pips, pyodide=_pyodide_distribution(tools), npm=npm)
    return {f"userland/packages/{GENERATED}": json.dumps(asdict(addresses)).encode()}


def _npm_registry() -> bytes:
    """Asked away from every setting, so that a mirror of this computer's does not end up in a site."""
    env = {name: value for name, value in os.environ.items() if not name.lower().startswith("npm_config_")}
    with tempfile.TemporaryDirectory() as empty:
        nowhere = [f"--userconfig={empty}/user", f"--globalconfig={empty}/global", f"--prefix={empty}"]
        command = [shutil.which("npm") or "npm", "config", "get", "registry", *nowhere]
        done = subprocess.run(command, cwd=empty, env=env, capture_output=True)
    if not done.stdout.startswith(b"https://"):
        raise BuildError(f"npm did not name its registry:\n{done.stderr.decode(errors='replace')}")
    return done.stdout.strip().rstrip(b"/")


def _pyodide_distribution(tools: Toolchain) -> str:
    """Pyodide's loader has the address as a template for its version."""
    folder = tools.modules / "pyodide"
    template = _DISTRIBUTION.search((folder / "pyodide.mjs").read_text("utf-8"))
    if template is None:
        raise BuildError("pyodide.mjs no longer names its distribution where the build looks for it")
    return re.sub(r"\$\{\w+\}", json.loads((folder / "package.json").read_bytes())["version"], template[1])
