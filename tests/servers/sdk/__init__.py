"""Programs written on the official MCP and ACP SDKs, which run under Node or, bundled, in the sandbox."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
TOKEN = "mcp-dummy-token"


@contextmanager
def mcp_over_http(generation):
    """Gives the address of a server, `older` or `newer`, that wants `TOKEN`."""
    with subprocess.Popen(
        ["node", HERE / f"mcp-{generation}.js", "http"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def bundle(name):
    """One of the programs as a single ES module."""
    command = [
        ROOT / "node_modules/.bin/esbuild",
        HERE / f"{name}.js",
        "--bundle",
        "--format=esm",
        "--platform=node",
    ]
    return subprocess.run([*command, "--log-level=error"], check=True, capture_output=True, text=True).stdout
