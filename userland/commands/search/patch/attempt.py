"""Tries the hunks of one file's patch, and words the outcome as GNU patch does."""

from dataclasses import dataclass, field, replace

from kernel.text import encode
from userland.diff.apply import Patcher, Placement
from userland.diff.hunks import Hunk, format_context, format_unified
from userland.diff.parse import FilePatch
from userland.options import Arguments


@dataclass(slots=True)
class Attempt:
    """Questions are answered as they are when there is no terminal: with their defaults."""

    args: Arguments
    patch: FilePatch
    max_fuzz: int
    messages: list[str] = field(default_factory=list)
    rejects: list[Hunk] = field(default_factory=list)
    skipped: bool = False
    exact: bool = True
    flipped: bool = False

    def note(self, message: str) -> None:
        if "quiet" not in self.args:
            self.messages.append(message + "\n")

    def skip(self, message: str) -> None:
        self.messages.append(message)
        self.skipped, self.rejects = True, self.patch.hunks

    def doubt(self, reason: str) -> None:
        """Deals with a patch that seems to have been applied already."""
        undoing = "reverse" in self.args
        if "forward" in self.args:
            self.skip(f"{reason}  Skipping patch.\n" * ("quiet" not in self.args))
        elif "force" in self.args:
            self.note(f"{reason}  Applying it anyway.")
        elif "batch" in self.args:
            self.note(f"{reason}  {'Ignoring' if undoing else 'Assuming'} -R.")
            self.patch.reverse()
            self.flipped = True
        else:
            self.skip(f"{reason}  {'Ignore' if undoing else 'Assume'} -R? [n] \nApply anyway? [n] \n")
            self.note("Skipping patch.")

    def begin(self, text: bytes) -> Patcher:
        """Checks whether the first hunk fits better the other way round."""
        patcher = Patcher(text, loose_blanks="ignore-whitespace" in self.args)
        if self.patch.hunks and not (self.skipped or self.flipped or "force" in self.args):
            first = self.patch.hunks[0]
            for fuzz in range(min(self.max_fuzz, len(first.old)) + 1):
                if patcher.locate(first, fuzz):
                    break
                if patcher.locate(first.reversed(), fuzz):
                    self.exact = False
                    kind = "Unreversed" if "reverse" in self.args else "Reversed (or previously applied)"
                    self.doubt(f"{kind} patch detected!")
                    break
        return patcher

    def try_hunk(self, patcher: Patcher, number: int, hunk: Hunk, file_has_cr: bool) -> None:
        placement = patcher.place(hunk, self.max_fuzz)
        if placement is None:
            self.exact = False
            moved = replace(
                hunk, old_start=hunk.old_start + patcher.growth, new_start=hunk.new_start + patcher.growth
            )
            self.rejects.append(moved)
            endings = bool(hunk.old) and hunk.old[0].endswith(b"\r\n") != file_has_cr
            self.note(
                f"Hunk #{number} FAILED at {moved.old_start + 1}{' (different line endings)' * endings}."
            )
            return
        self.exact &= not (placement.offset or placement.fuzz)
        if placement.offset or placement.fuzz or "verbose" in self.args:
            self.note(
                f"Hunk #{number} succeeded at {placement.start + patcher.growth + 1}{_drift(placement)}."
            )
        patcher.apply(hunk, placement)

    def tally(self) -> str:
        total = len(self.patch.hunks)
        fate = "ignored" if self.skipped else "FAILED"
        return f"{len(self.rejects)} out of {total} hunk{'s' * (total != 1)} {fate}"

    def reject_file(self) -> bytes:
        unified = self.args.get("reject-format", self.patch.style) == "unified"
        marks, sides = ("---", "+++") if unified else ("***", "---"), (self.patch.old, self.patch.new)
        header = b"".join(
            encode(f"{mark} {side.name or '/dev/null'}") + (side.stamp and b"\t" + side.stamp) + b"\n"
            for mark, side in zip(marks, sides, strict=True)
        )
        return header + b"".join(
            [format_unified(hunk) if unified else format_context(hunk) for hunk in self.rejects]
        )


def _drift(placement: Placement) -> str:
    fuzz = f" with fuzz {placement.fuzz}" * bool(placement.fuzz)
    return fuzz + f" (offset {placement.offset} line{'s' * (placement.offset != 1)})" * bool(placement.offset)
