"""File modes as chmod takes them: octal, or symbolic such as `u+x,go=u-w`."""

import re
from dataclasses import dataclass
from functools import lru_cache

ALL = 0o7777
SET_IDS = 0o6000
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": ALL}
_PERMISSIONS = {"r": 0o444, "w": 0o222, "x": 0o111, "X": 0, "s": SET_IDS, "t": 0o1000}
_SHIFTS = {"u": 6, "g": 3, "o": 0}
_CLAUSE = re.compile(r"([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))*)(?:([-+=])([0-7]+))?")
_ACTION = re.compile(r"([-+=])([ugo]|[rwxXst]*)")


@dataclass(frozen=True, slots=True)
class _Action:
    operator: str
    who: int
    """The bits that it may touch; 0 leaves that to the umask."""
    bits: int
    mentioned: int
    """A directory keeps its set-ID bits unless they are mentioned."""
    letters: str = ""


@dataclass(frozen=True, slots=True)
class ModeChange:
    actions: tuple[_Action, ...]

    def apply(self, mode: int, is_dir: bool, umask: int) -> int:
        """The permission bits that a file of this `mode` ends up with."""
        mode &= ALL
        for action in self.actions:
            kept = SET_IDS & ~action.mentioned if is_dir else 0
            bits = action.bits
            if action.letters in _SHIFTS:
                bits = (mode >> _SHIFTS[action.letters] & 7) * 0o111
            elif "X" in action.letters and (is_dir or mode & 0o111):
                bits |= 0o111
            bits &= (action.who or ~umask) & ~kept
            if action.operator == "=":
                mode &= (~action.who if action.who else 0) | kept
            mode = mode & ~bits if action.operator == "-" else mode | bits
        return mode


@lru_cache(maxsize=64)
def parse_mode(text: str) -> ModeChange | None:
    """`None` if `text` is not a mode."""
    if re.fullmatch("[0-7]+", text):
        bits = int(text, 8)
        mentioned = ALL if len(text) > 4 else bits
        return ModeChange((_Action("=", ALL, bits, mentioned),)) if bits <= ALL else None
    actions = []
    for clause in text.split(","):
        match = _CLAUSE.fullmatch(clause)
        if not match or not (match[2] or match[3]):
            return None
        who = _combine(match[1], _WHO)
        for operator, letters in _ACTION.findall(match[2]):
            bits = 0 if letters in _SHIFTS else _combine(letters, _PERMISSIONS)
            actions.append(_Action(operator, who, bits, bits & (who or ALL), letters))
        if match[3]:
            if who or int(match[4], 8) > ALL:
                return None
            actions.append(_Action(match[3], ALL, int(match[4], 8), ALL))
    return ModeChange(tuple(actions))


def _combine(letters: str, values: dict[str, int]) -> int:
    bits = 0
    for letter in letters:
        bits |= values[letter]
    return bits
