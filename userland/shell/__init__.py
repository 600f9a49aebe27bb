"""A Bash 5.2 that compiles scripts to closures.

shell = Shell(task)
status = await shell.run("for f in *.txt; do wc -l $f; done")
"""

from userland.shell.state import Shell

__all__ = ["Shell"]
