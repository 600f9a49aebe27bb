"""Virtual environments, made by Pinion's `venv` command."""

import os
import subprocess
import sys

_COMMAND = "/usr/bin/venv"


def create(
    env_dir: str | os.PathLike[str],
    system_site_packages: bool = False,
    clear: bool = False,
    symlinks: bool = False,
    with_pip: bool = False,
    prompt: str | None = None,
) -> None:
    """Create a virtual environment in a directory. Its interpreter is always a link."""
    options = {
        "--system-site-packages": system_site_packages,
        "--clear": clear,
        "--without-pip": not with_pip,
        f"--prompt={prompt}": prompt,
    }
    subprocess.run([_COMMAND, *filter(options.get, options), "--", env_dir], check=True)


if __name__ == "__main__":
    os.execv(_COMMAND, ["venv", *sys.argv[1:]])
