"""Makes virtual environments."""

import posixpath
from shlex import quote

from kernel.task import Task
from kernel.text import encode
from userland.packages.environment import PYTHON, PYTHON_VERSION, SHORT_VERSION, SITE, Environment

_ACTIVATE = """\
# Use this environment in the current shell with `source bin/activate`, and leave it with `deactivate`.

if [ -n "${_OLD_VIRTUAL_PATH+set}" ] && command -v deactivate >/dev/null; then deactivate; fi

deactivate() {
    PATH=$_OLD_VIRTUAL_PATH
    if [ -n "${_OLD_VIRTUAL_PS1+set}" ]; then PS1=$_OLD_VIRTUAL_PS1; fi
    unset _OLD_VIRTUAL_PATH _OLD_VIRTUAL_PS1 VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    unset -f deactivate
    hash -r
}

export VIRTUAL_ENV=%s
export VIRTUAL_ENV_PROMPT=%s
_OLD_VIRTUAL_PATH=$PATH
export PATH="$VIRTUAL_ENV/bin:$PATH"
if [ -z "${VIRTUAL_ENV_DISABLE_PROMPT-}" ]; then
    _OLD_VIRTUAL_PS1=${PS1-}
    # The name is expanded with each prompt, so it stays text whatever it holds.
    PS1='(${VIRTUAL_ENV_PROMPT}) '${PS1-}
fi
hash -r
"""


async def create_environment(
    task: Task, prefix: str, shared: bool = False, with_pip: bool = True, prompt: str | None = None
) -> Environment:
    """Make or refresh the environment at the absolute path `prefix`. A `shared` one sees the user's packages."""
    fs, environment = task.fs, Environment(prefix, SITE, f"{prefix}/bin/python")
    for directory in (environment.site, f"{prefix}/bin", f"{prefix}/include"):
        await fs.makedirs(directory)
    settings = {
        "home": posixpath.dirname(PYTHON),
        "include-system-site-packages": str(shared).lower(),
        "version": PYTHON_VERSION,
        **({} if prompt is None else {"prompt": repr(prompt)}),
        "executable": PYTHON,
    }
    await fs.write_file(f"{prefix}/pyvenv.cfg", encode("".join(f"{k} = {v}\n" for k, v in settings.items())))
    activate = _ACTIVATE % (quote(prefix), quote(prompt or posixpath.basename(prefix)))
    await fs.write_file(f"{prefix}/bin/activate", encode(activate))
    pip = f'#!/bin/sh\nexec /usr/bin/pip --python {quote(environment.python)} "$@"\n'
    for suffix in ("", "3", SHORT_VERSION):
        python = environment.python + suffix
        if await fs.try_stat(python, follow=False):  # Perhaps another machine's, in a copied project.
            await fs.unlink(python)
        await fs.symlink("python" if suffix else PYTHON, python)
        if with_pip:
            await fs.write_file(f"{prefix}/bin/pip{suffix}", encode(pip), 0o777)
    return environment
