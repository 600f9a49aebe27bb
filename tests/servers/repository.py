"""A bare repository on this machine, driven by real git: what the tests' git servers serve."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "LC_ALL": "C.UTF-8",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Other",
    "GIT_AUTHOR_EMAIL": "other@example.org",
    "GIT_COMMITTER_NAME": "Other",
    "GIT_COMMITTER_EMAIL": "other@example.org",
}


def _bytes(data):
    return data.encode("utf-8", "surrogateescape") if isinstance(data, str) else data


@dataclass(frozen=True)
class Special:
    """A file with another mode than 100644. A submodule's `data` is its commit's id."""

    mode: str
    data: bytes | str


def executable(data):
    return Special("100755", data)


def link(target):
    return Special("120000", target)


def submodule(id):
    return Special("160000", id)


class BareRepository:
    def __init__(self, path):
        self.path = Path(path)
        self._clock = 1_700_000_000
        self.path.mkdir(parents=True)
        self.git("init", "-q", "--bare", "--template=", "-b", "main")

    def run(self, *arguments, stdin=b"", env=None):
        return subprocess.run(
            ["git", "-c", "core.fsync=none", *arguments],
            cwd=self.path,
            input=_bytes(stdin),
            capture_output=True,
            env={**ENVIRONMENT, **(env or {})},
        )

    def bytes(self, *arguments, **keywords):
        done = self.run(*arguments, **keywords)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    def git(self, *arguments, **keywords):
        """What a command prints, less the final newline."""
        return self.bytes(*arguments, **keywords).decode("utf-8", "surrogateescape").removesuffix("\n")

    def commit(self, files, message="Change", branch="main", start=None, zone="+0000"):
        """Commit as somebody else would. `files` maps paths to text, bytes, a `Special`, or `None` to delete."""
        return self.commits([(files, message)], branch, start, zone)

    def commits(self, changes, branch="main", start=None, zone="+0000"):
        """Many `(files, message)` at once. Gives the id of the last."""
        script, parent = [], self.id(start or f"refs/heads/{branch}")
        for files, message in changes:
            self._clock += 60
            script.append(f"commit refs/heads/{branch}\n")
            script += [
                f"committer Other <other@example.org> {self._clock} {zone}\n",
                _counted(message + "\n"),
            ]
            script.append(f"from {parent}\n" if parent else "")
            parent = None
            for path, file in files.items():
                file = file if file is None or isinstance(file, Special) else Special("100644", file)
                if file is None:
                    script.append(f"D {path}\n")
                elif file.mode == "160000":
                    script.append(f"M 160000 {file.data} {path}\n")
                else:
                    script += [f"M {file.mode} inline {path}\n", _counted(file.data)]
        self.git("fast-import", "--quiet", "--force", stdin=b"".join(map(_bytes, script)))
        return self.id(f"refs/heads/{branch}")

    def id(self, revision="main"):
        return self.run("rev-parse", "-q", "--verify", revision).stdout.decode().strip() or None

    def read(self, path, revision="main"):
        return self.bytes("cat-file", "blob", f"{revision}:{path}")

    def subjects(self, revision="main"):
        return self.git("log", "--topo-order", "--format=%s", revision).split("\n")

    def refs(self):
        """Each ref's kind and id."""
        rows = self.git("for-each-ref", "--format=%(refname) %(objecttype) %(objectname)").splitlines()
        return {name: (kind, id) for name, kind, id in map(str.split, rows)}

    def is_ancestor(self, old, new):
        return self.run("merge-base", "--is-ancestor", old, new).returncode == 0

    def objects(self, names):
        """`(id, kind, data)` for each name, or `None`."""
        output, at, found = self.bytes("cat-file", "--batch", stdin="".join(f"{n}\n" for n in names)), 0, []
        for _ in names:
            end = output.index(b"\n", at)
            header, at = output[at:end].decode().split(), end + 1
            if header[-1] == "missing":
                found.append(None)
            else:
                found.append((header[0], header[1], output[at : at + int(header[2])]))
                at += int(header[2]) + 1
        return found

    def write(self, kind, data):
        return self.git("hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=data)

    def write_blobs(self, blobs):
        script = [b"blob\nmark :%d\n%bget-mark :%d\n" % (n, _counted(b), n) for n, b in enumerate(blobs, 1)]
        return self.git("fast-import", "--quiet", stdin=b"".join(script)).split()

    def write_tree(self, base, entries):
        """`entries` are `(mode, id, path)`, where mode 0 deletes."""
        with tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": scratch, "GIT_DIR": str(self.path)}
            self.git("read-tree", base or "--empty", env=env)
            rows = "".join(f"{mode} {id}\t{path}\0" for mode, id, path in entries if mode != "040000")
            self.git("update-index", "-z", "--index-info", stdin=rows, env=env)
            for mode, id, path in entries:
                if mode == "040000":
                    self.git("read-tree", f"--prefix={path}/", id, env=env)
            return self.git("write-tree", env=env)

    def check(self):
        """Assert that `git fsck` finds nothing to say."""
        done = self.run("fsck", "--strict", "--no-dangling", "--no-progress")
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def _counted(data):
    return b"data %d\n%b\n" % (len(_bytes(data)), _bytes(data))
