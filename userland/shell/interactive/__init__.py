"""The shell at a terminal: prompts, line editing, history, completion and job control."""

from userland.shell.state import Shell


async def run(shell: Shell, rcfile: str | None = "~/.bashrc", profile: bool = False) -> int:
    """Read and run commands until the input ends. `profile` reads a login shell's files instead of `rcfile`."""
    # Scripts import this package for PS4 and compgen, and should not wait for prompt_toolkit.
    from userland.shell.interactive.loop import Loop

    return await Loop(shell).run(rcfile, profile)
