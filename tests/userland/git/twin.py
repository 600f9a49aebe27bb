"""Runs the same script under Pinion's git and the real one, and carries repositories between the two."""

import difflib
import os
import shlex

from kernel.text import encode

ENVIRONMENT = {
    "GIT_AUTHOR_NAME": "A U Thor",
    "GIT_AUTHOR_EMAIL": "author@example.com",
    "GIT_AUTHOR_DATE": "1700000000 +0530",
    "GIT_COMMITTER_NAME": "C O Mitter",
    "GIT_COMMITTER_EMAIL": "committer@example.com",
    "GIT_COMMITTER_DATE": "1700000000 -0700",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
    "TZ": "UTC",
}
PRELUDE = """
tick() { T=$((${T:-1700000000} + 100000)); export GIT_AUTHOR_DATE="$T +0530" GIT_COMMITTER_DATE="$T -0700"; }
save() { tick; git add -A && git commit -qm "$1"; }
put() { mkdir -p "$(dirname "$1")"; printf '%s\\n' "${@:2}" > "$1"; }
step() { put "$1" "$1 ${2-}"; save "$1${2:+ $2}"; }
state() { git status --short --branch; git ls-files --stage; git rev-parse HEAD; }
test -d repo || git init -q -b main repo; cd repo
"""


def traced(script):
    """Each line is shown before it runs, and its status after."""
    lines = [line for line in script.splitlines() if line.strip() and not line.startswith("#")]
    return PRELUDE + "".join(f"echo {shlex.quote('$ ' + line)}\n{line}\necho status $?\n" for line in lines)


class Twin:
    def __init__(self, fs, sh, real, root):
        self.fs, self._sh, self._real, self.root = fs, sh, real, root

    async def here(self, script):
        return await self._sh(PRELUDE + script, env=ENVIRONMENT)

    def there(self, script):
        return self._real("bash", "-c", PRELUDE + script, env=ENVIRONMENT)

    async def agree(self, script):
        ours = await self._sh(traced(script), env=ENVIRONMENT)
        theirs = self._real("bash", "-c", traced(script), env=ENVIRONMENT)
        expected = theirs.out.replace(str(self.root), "/home/user")
        lines = difflib.unified_diff(
            expected.split("\n"), ours.out.split("\n"), "git", "pinion", lineterm="", n=6
        )
        difference = ascii("\n".join(lines)).replace("\\n", "\n")
        assert ours.out == expected, difference

    async def download(self, source="repo", name="repo"):
        (self.root / name).mkdir()
        for child, stat in (await self.fs.scan(source)).items():
            inner, path = f"{source}/{child}", self.root / name / child
            if stat.is_dir:
                await self.download(inner, f"{name}/{child}")
            elif stat.is_link:
                path.symlink_to(await self.fs.readlink(inner))
            else:
                path.write_bytes(await self.fs.read_file(inner))
                path.chmod(stat.mode & 0o777)

    async def upload(self, name="repo"):
        await self.fs.mkdir(name)
        for path in (self.root / name).iterdir():
            inner = f"{name}/{path.name}"
            if path.is_symlink():
                await self.fs.symlink(os.readlink(path), inner)
            elif path.is_dir():
                await self.upload(inner)
            else:
                await self.fs.write_file(inner, path.read_bytes(), path.stat().st_mode & 0o777)

    async def check_with_fsck(self):
        await self.download("repo", "copy")
        checked = self._real("git", "-C", "copy", "fsck", "--strict", "--no-dangling")
        assert (checked.status, checked.stdout) == (0, b""), checked.err
        assert b"error" not in encode(checked.err)
