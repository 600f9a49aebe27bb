"""A line of advice after "command not found"."""

from difflib import get_close_matches

from userland.printf.quoting import backslash_quote
from userland.shell.interactive.candidates import command_names
from userland.shell.state import Shell

# Commands that people bring from other systems, and those that do the job here.
_STAND_INS = {
    **dict.fromkeys(("vi", "vim", "nvim", "emacs", "pico", "code"), "nano"),
    **dict.fromkeys(("man", "info"), "help"),
    **dict.fromkeys(("top", "htop"), "ps"),
    "cls": "clear",
    "dir": "ls",
    "wget": "curl",
    "node": "js",
}


async def advise(sh: Shell, name: str) -> None:
    sh.write_error(await _hint(sh, name) + "\n")


async def _hint(sh: Shell, name: str) -> str:
    known, quoted = await command_names(sh), backslash_quote(name)
    if name and (stat := await sh.task.fs.try_stat(name)):
        if stat.is_dir:
            return f"That is a directory. To enter it: cd {quoted}"
        return f"To run the file here: {'' if stat.mode & 0o100 else f'chmod +x {quoted}; '}./{quoted}"
    if name in ("sudo", "su", "doas"):
        return "There is one user here, so run the command without it."
    if _STAND_INS.get(name) in known:
        return f"Try {_STAND_INS[name]} instead."
    letters = sorted(name.lower())
    scrambled = [command for command in sorted(known) if sorted(command) == letters]
    if close := scrambled or get_close_matches(name[:64].lower(), known, 3, 0.72):
        return f"Did you mean {' or '.join(map(backslash_quote, close[:3]))}?"
    return "Type help, or press Tab, to see the commands."
