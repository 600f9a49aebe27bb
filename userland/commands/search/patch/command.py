"""patch: its command line, and the changes that it makes to files."""

from kernel.files import APPEND, WRITE, Stat
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.search.patch.attempt import Attempt
from userland.commands.search.patch.target import choose_file, starts_empty, stays_inside, strip_names
from userland.commands.search.reading import read_whole
from userland.diff.parse import FilePatch, PatchError, parse_patch
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import gnu_quote
from userland.trees.backups import Backups, backups_from
from userland.trees.paths import directory_name, lineage, temporary_beside

_RULE = "-" * 26 + "\n"


def _number(args: Arguments, key: str, what: str) -> int | None:
    text = args.get(key)
    if text is not None and not (text.isascii() and text.isdigit()):
        raise CommandError(f"**** {what} {text} is not a number")
    return None if text is None else int(text[:18])


def _kind(patch: FilePatch, otherwise: str) -> str:
    return "symbolic link" if patch.is_link else otherwise


class _Session:
    def __init__(self, task: Task, args: Arguments) -> None:
        self._task = task
        self._fs = task.fs
        self._args = args
        self._strip = _number(args, "strip", "strip count")
        fuzz = _number(args, "fuzz", "fuzz factor")
        self._fuzz = 2 if fuzz is None else fuzz
        self._dry = "dry-run" in args
        self._output = args.get("output")
        self._backed_up: set[str] = set()
        self._started: set[str] = set()
        self._originals: dict[str, bytes] = {}  # A git patch copies and renames files as they were at first.
        naming = [("backup", args.get("version-control")), ("suffix", args.get("suffix", ".orig"))]
        self._backups = backups_from(Arguments(naming, []), task.env) or Backups("simple", ".orig")

    async def apply(self, patch: FilePatch) -> bool:
        """Whether all of one file's patch was applied."""
        if "reverse" in self._args:
            patch.reverse()
        attempt = Attempt(self._args, patch, self._fuzz)
        dangerous = strip_names(patch, self._strip)
        if patch.crlf:
            attempt.note("(Stripping trailing CRs from patch; use --binary to disable.)")
        named = self._args.operands[0] if self._args.operands else None
        source = named or await choose_file(self._fs, patch)
        try:
            if source is None:
                self._explain_missing(attempt, dangerous)
                return False
            target = patch.new.name if patch.transfer and not named else source
            if not (
                named or (await stays_inside(self._fs, source) and await stays_inside(self._fs, target or ""))
            ):
                attempt.skip(f"Invalid file name {gnu_quote(target or source)} -- skipping patch\n")
                return False
            return await self._patch(attempt, source, target or source)
        finally:
            await self._task.write(
                encode("".join(attempt.messages)), self._task.file(1 + (self._output == "-"))
            )

    def _explain_missing(self, attempt: Attempt, dangerous: list[str]) -> None:
        patch, asks = attempt.patch, not self._args.last_of("force", "batch")
        attempt.messages += [
            f"Ignoring potentially dangerous file name {gnu_quote(name)}\n" for name in dangerous
        ]
        attempt.note(f"can't find file to patch at input line {patch.first_line}")
        if patch.style != "normal":
            mistake = "should have used the" if self._strip is None else "used the wrong"
            attempt.note(f"Perhaps you {mistake} -p or --strip option?")
        if patch.preamble:
            quoted = "".join("|" + decode(line) for line in patch.preamble)
            attempt.messages.append(f"The text leading up to this was:\n{_RULE}{quoted}{_RULE}")
        attempt.skip(
            "File to patch: \nSkip this patch? [y] \n" if asks else "No file to patch.  Skipping patch.\n"
        )
        if asks:
            attempt.note("Skipping patch.")
        attempt.messages.append(attempt.tally() + "\n")

    def _check(self, attempt: Attempt, name: str, stat: Stat | None) -> None:
        """Skips or reverses a patch that does not suit the file as it is."""
        patch = attempt.patch
        subject = "The next patch" + ", when reversed," * ("reverse" in self._args)
        if stat and not (stat.is_link if patch.is_link else stat.is_file):
            attempt.skip(f"File {name} is not a {_kind(patch, 'regular file')} -- refusing to patch\n")
        elif stat and stat.size and patch.old.absent:
            attempt.doubt(f"{subject} would create the file {name},\nwhich already exists!")
        elif not stat and patch.new.absent and not starts_empty(patch):
            attempt.doubt(f"{subject} would delete the file {name},\nwhich does not exist!")

    async def _patch(self, attempt: Attempt, source: str, target: str) -> bool:
        fs, patch, name = self._fs, attempt.patch, gnu_quote(source)
        if patch.binary:
            attempt.skip(f"File {name}: git binary diffs are not supported.\n")
            return False
        stat = await fs.try_stat(source, follow=False)
        self._check(attempt, name, stat)
        if attempt.skipped:
            attempt.messages.append(attempt.tally() + "\n")
            return False
        text = b""
        if stat:
            text = encode(await fs.readlink(source)) if stat.is_link else await fs.read_file(source)
        if patch.git:
            original = self._originals.setdefault(source, text)
            text = original if patch.transfer else text
        written = self._output or target
        how = {"rename": "renamed", "copy": "copied"}.get(patch.transfer, "read")
        origin = f" ({how} from {name})" * (written != source)
        verb = "checking" if self._dry else "patching"
        attempt.note(f"{verb} {_kind(patch, 'file')} {gnu_quote(written)}{origin}")
        patcher = attempt.begin(text)
        has_cr = text.partition(b"\n")[0].endswith(b"\r")
        for number, hunk in enumerate([] if attempt.skipped else patch.hunks, 1):
            attempt.try_hunk(patcher, number, hunk, has_cr)
            if self._task.due():
                await self._task.pause()
        result = patcher.result()
        kept = patch.new.absent and bool(result) and not attempt.skipped
        if kept:
            attempt.note(f"Not deleting file {gnu_quote(target)} as content differs from patch")
        if not (self._dry or attempt.skipped):
            await self._store(attempt, source, target, stat, text, result)
        return await self._reject(attempt, written) and not kept

    async def _store(
        self,
        attempt: Attempt,
        source: str,
        target: str,
        stat: Stat | None,
        text: bytes,
        result: bytes,
    ) -> None:
        fs, patch = self._fs, attempt.patch
        if self._output:
            await self._append(self._output, result)
            return
        mismatch = (
            self._args.last_of("backup-if-mismatch", "no-backup-if-mismatch") != "no-backup-if-mismatch"
        )
        if ("backup" in self._args or (mismatch and not attempt.exact)) and source not in self._backed_up:
            self._backed_up.add(source)
            prefix = self._args.get("prefix")
            backup = (
                prefix + source + self._args.get("suffix", "")
                if prefix
                else await self._backups.name(fs, source)
            )
            await self._replace(backup, text, stat.mode if stat else None)
        if not result and (patch.new.absent or "remove-empty-files" in self._args):
            if stat:
                await self._remove(source)
            return
        if patch.is_link:
            await fs.makedirs(directory_name(target))
            if await fs.try_stat(target, follow=False):
                await fs.unlink(target)
            await fs.symlink(decode(result), target)
        else:
            if patch.git and target != source and await fs.try_stat(target):
                self._originals.setdefault(target, await fs.read_file(target))
            await self._replace(target, result, patch.new.mode or (stat.mode if stat else None))
        self._started.add(target)
        if patch.transfer == "rename" and source not in self._started:
            await self._remove(source)

    async def _replace(self, path: str, data: bytes, mode: int | None) -> None:
        """By a rename, so that hard links keep the old text and a symbolic link is not followed."""
        await self._fs.makedirs(directory_name(path))
        temporary = temporary_beside(path)
        await self._fs.write_file(temporary, data)
        try:
            if mode is not None:
                await self._fs.chmod(temporary, mode)
            await self._fs.rename(temporary, path)
        except BaseException:
            await self._fs.unlink(temporary)
            raise

    async def _remove(self, path: str) -> None:
        await self._fs.unlink(path)
        for directory in reversed(lineage(path)[:-1]):
            try:
                await self._fs.rmdir(directory)
            except OSError:
                break

    async def _append(self, path: str, data: bytes) -> None:
        """The first write of a run replaces the file."""
        if path == "-":
            await self._task.write(data)
            return
        with await self._fs.open(path, APPEND if path in self._started else WRITE) as file:
            self._started.add(path)
            await self._task.write(data, file)

    async def _reject(self, attempt: Attempt, target: str) -> bool:
        if attempt.rejects:
            path = self._args.get("reject-file", target + ".rej")
            saving = not self._dry and path != "-" and target != "-"
            attempt.messages.append(
                attempt.tally() + f" -- saving rejects to file {gnu_quote(path)}" * saving + "\n"
            )
            if saving:
                if "reject-file" not in self._args and path not in self._started:
                    await self._replace(path, b"", None)
                await self._append(path, attempt.reject_file())
        return not (attempt.rejects or attempt.skipped)


@Command(
    "patch",
    "Apply a diff to the files that it names.",
    usage="[OPTION]... [FILE [PATCH]]",
    options=(
        Option("-p, --strip=NUM", "drop NUM leading directories from names"),
        Option("-F, --fuzz=NUM", "let NUM (2) lines of context at each end differ"),
        Option("-l, --ignore-whitespace", "let runs of blanks differ"),
        Option("-u, --unified", "the patch is unified (always detected)"),
        Option("-c, --context", "the patch has copied context (always detected)"),
        Option("-n, --normal", "the patch is a normal diff (always detected)"),
        Option("-N, --forward", "skip patches that seem reversed or already applied"),
        Option("-R, --reverse", "undo the patch"),
        Option("-i, --input=FILE", "read the patch from FILE"),
        Option("-o, --output=FILE", "write the patched text to FILE"),
        Option("-r, --reject-file=FILE", "write rejected hunks to FILE, or with - nowhere"),
        Option("--reject-format=FORMAT", "write rejects as 'context' or 'unified'"),
        Option("-E, --remove-empty-files", "remove files that end up empty"),
        Option("-b, --backup", "keep each original"),
        Option("--backup-if-mismatch", "keep the original if the patch does not match exactly (the default)"),
        Option("--no-backup-if-mismatch", "keep originals only with -b"),
        Option("-V, --version-control=STYLE", "name backups 'simple', 'numbered' or 'existing'"),
        Option("-B, --prefix=PREFIX", "put PREFIX before the names of backups"),
        Option("-z, --suffix=SUFFIX", "end the names of backups with SUFFIX, not .orig"),
        Option("-t, --batch", "undo patches that seem reversed"),
        Option("-f, --force", "never take a patch to be reversed"),
        Option("-s, --quiet, --silent", "report only failures"),
        Option("--verbose", "report on every hunk"),
        Option("--dry-run", "change nothing"),
        Option("-d, --directory=DIR", "work in DIR"),
        Option("--binary", "keep the carriage returns of a patch"),
        Option("-v, --version", "show the version"),
    ),
    differences=(
        "Questions are not asked: each gets its default answer.",
        "Ed scripts, indented patches, --merge and --ifdef are not supported.",
        "--verbose adds only a line for each hunk.",
    ),
    failure=2,
)
async def patch(task: Task, args: Arguments) -> int:
    if len(args.operands) > 2:
        raise UsageError(f"{args.operands[2]}: extra operand")
    if args.get("reject-format", "unified") not in ("unified", "context"):
        raise UsageError(f"invalid reject format '{args.get('reject-format')}'")
    if (directory := args.get("directory")) is not None:
        try:
            await task.fs.chdir(directory)
        except OSError as failure:
            raise CommandError(f"**** Can't change to directory {directory} : {failure.strerror}") from None
    name = args.operands[1] if len(args.operands) > 1 else args.get("input", "-")
    try:
        data = await read_whole(task, name)
    except OSError as failure:
        raise CommandError(f"**** Can't open patch file {name} : {failure.strerror}") from None
    session = _Session(task, args)
    try:
        outcomes = [await session.apply(each) for each in parse_patch(data, keep_cr="binary" in args)]
    except PatchError as failure:
        raise CommandError(f"**** {failure}") from None
    if data and not outcomes:
        raise CommandError("**** Only garbage was found in the patch input.")
    return int(not all(outcomes))
