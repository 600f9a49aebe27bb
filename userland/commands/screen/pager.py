"""The keys, prompts and screen of less and more."""

import asyncio
from dataclasses import dataclass

from prompt_toolkit.keys import Keys

from kernel.files import File
from kernel.task import Task
from userland import regex
from userland.commands.screen.viewport import Appearance, Viewport
from userland.screen.console import Console, key_name
from userland.screen.rows import INVERSE, PLAIN, lay_out

MAX_INPUT = 256 << 20
_POLL = 0.04
# Each key's distance, as rows plus a share of the page.
_SCROLLS = {
    **dict.fromkeys(("j", "e", "c-m", "c-j", "c-n", "c-e", "down", "<scroll-down>"), (1, 0.0)),
    **dict.fromkeys(("k", "y", "c-p", "c-y", "c-k", "up", "<scroll-up>"), (-1, 0.0)),
    **dict.fromkeys((" ", "f", "z", "c-f", "c-v", "pagedown"), (0, 1.0)),
    **dict.fromkeys(("b", "w", "c-b", "pageup"), (0, -1.0)),
    **dict.fromkeys(("d", "c-d"), (0, 0.5)),
    **dict.fromkeys(("u", "c-u"), (0, -0.5)),
}
KEYS = """\
j k, arrows   a line down, up          /TEXT ?TEXT   search forward, backward
Space b       a page down, up          n N           next, previous match
d u           half a page              ESC u         hide the matches
g G           the start, the end       Left Right    scroll sideways
Ng N%         line N, N percent        -N -S -i -R   switch an option
F             follow new input         :n :p         next, previous file
=             where this is            q             quit"""


class _Interrupted(Exception):
    """The user wants something else; the text says why, if it was not a key."""


@dataclass(slots=True)
class Settings:
    look: Appearance
    ignore_case: bool
    always_ignore_case: bool
    quit_at_end: bool
    quit_on_interrupt: bool
    percent: bool
    """Keep the position in the prompt."""
    prompt: str = ":"


class Pager:
    """Shows one file."""

    def __init__(self, task: Task, console: Console, file: File, name: str, settings: Settings) -> None:
        self.task = task
        self.console = console
        self.file = file
        self.name = name
        self.settings = settings
        self.view = Viewport(self._read, self._breathe, settings.look)
        self.message = name
        self.searching_forward = True
        self.pattern: regex.Regex | None = None
        self.shown = False
        self._resize()

    async def fits(self) -> bool:
        """Whether the whole text is less than a page."""
        try:
            await self.view.fill()
        except _Interrupted:
            return False
        return not self.view.page()[2]

    async def run(self) -> int:
        """Act on keys. Returns 1 or -1 for the next or previous file, or 0 to quit."""
        self.shown = True
        digits = ""
        while True:
            try:
                self._resize()
                if not self.console.has_keys():
                    await self.view.fill()
                at_end = self.view.complete and not self.view.page()[2]
                if at_end and self.settings.quit_at_end:
                    await self._draw("")
                    return 1
                key = await self._key(f":{digits}" if digits else None)
                self.message = ""
                if key.isdecimal():
                    digits = (digits + key)[:12]
                    continue
                count, digits = int(digits or 0), ""
                if key in ("q", "Q") or (key == "c-c" and self.settings.quit_on_interrupt):
                    return 0
                if key != ":":
                    await self._act(key, count)
                elif (step := {"n": 1, "p": -1, "q": 0}.get(await self._key(":"))) is not None:
                    return step
            except _Interrupted as reason:
                self.message = str(reason)

    async def _act(self, key: str, count: int) -> None:
        view, look = self.view, self.settings.look
        if key in _SCROLLS:
            rows, pages = _SCROLLS[key]
            distance = rows or int(pages * view.height) or 1
            await view.scroll(distance if not count else count if distance > 0 else -count)
        elif key in ("g", "<", "home") or (key in ("G", ">") and count):
            await view.go_to_line(count or 1)
        elif key in ("G", ">", "end", "F"):
            await self._go_to_end(follow=key == "F")
        elif key in ("%", "p"):
            await view.read_all()
            await view.go_to_offset(len(view.data) * count // 100)
        elif key in ("left", "right"):
            look.shift = max(look.shift + (count or view.width // 2) * (1 if key == "right" else -1), 0)
            view.top_row = 0
        elif key in ("/", "?", "n", "N"):
            await self._search(key)
        elif key == "-":
            self._switch(await self._key("-"))
        elif key == "escape" and await self._key("ESC") == "u":
            look.highlight = None if look.highlight else self.pattern
        elif key in ("=", "c-g"):
            self.message = self._position()
        elif key in ("h", "H"):
            await self.console.show([*KEYS.split("\n"), "", f"{INVERSE}Press any key{PLAIN}"])
            await self.console.key()
        elif key == "c-z":
            await self.console.suspend()

    async def _go_to_end(self, follow: bool) -> None:
        view = self.view
        self.message = "Waiting for data... (press a key to stop)"
        try:
            while await view.read_more() or follow:
                if follow or not self.file.stat().is_file:
                    await view.show_end()
                if follow and view.complete:
                    await self._draw()
                    await asyncio.sleep(5 * _POLL)
                    self._yield_to_keys()
        finally:
            self.message = ""
            await view.show_end()

    async def _search(self, key: str) -> None:
        text = ""
        if key in "/?":
            if (answer := await self._ask(key)) is None:
                return
            text, self.searching_forward = answer, key == "/"
        if text:
            fold = self.settings.always_ignore_case or (self.settings.ignore_case and text == text.lower())
            try:
                self.pattern = regex.compile(text, regex.Syntax.EXTENDED, regex.IGNORE_CASE if fold else 0)
            except regex.RegexError as error:
                raise _Interrupted(error) from None
        if self.pattern is None:
            raise _Interrupted("No previous regular expression")
        self.settings.look.highlight = self.pattern
        if not await self.view.find(self.pattern, self.searching_forward != (key == "N"), skip_top=not text):
            self.message = "Pattern not found"

    def _switch(self, letter: str) -> None:
        settings, look = self.settings, self.settings.look
        if letter == "N":
            look.numbers = not look.numbers
        elif letter == "S":
            look.chop = not look.chop
        elif letter == "R":
            look.colours = not look.colours
        elif letter == "i":
            settings.ignore_case = not settings.ignore_case
            self.message = "Ignore case in searches" if settings.ignore_case else "Case is significant"
        else:
            self.message = f"There is no -{letter} option"
        self.view.top_row = 0

    async def _ask(self, prompt: str) -> str | None:
        text = ""
        while True:
            key = await self._key(prompt + text)
            if key in ("c-m", "c-j"):
                return text
            if key in ("c-c", "c-g", "escape") or (key == "c-h" and not text):
                return None
            text = (
                text[:-1] if key == "c-h" else "" if key == "c-u" else text + key if len(key) == 1 else text
            )

    async def _key(self, typed: str | None) -> str:
        while True:
            if not self.console.has_keys():
                self._resize()
                await self._draw(typed)
            key = await self.console.key()
            if key and key.key == Keys.BracketedPaste:
                self.console.type_ahead(key.data)
            elif key:
                return key_name(key)

    def _resize(self) -> None:
        if self.view.width != self.console.columns:
            self.view.top_row = 0
        self.view.height, self.view.width = max(self.console.rows - 1, 1), self.console.columns

    def _position(self) -> str:
        view = self.view
        end = view.page()[1]
        size = self.file.stat().size or (len(view.data) if view.complete else 0)
        lines = f"lines {view.line_number(view.top)}-{view.line_number(max(end - 1, 0))}"
        return f"{self.name} {lines} {f'{end * 100 // size}%' if size else ''}".strip()

    async def _draw(self, typed: str | None = None) -> None:
        rows, _, more = self.view.page()
        ended = self.view.complete and not more
        status = self.message or (self._position() if self.settings.percent else "")
        status = f"{status} (END)".lstrip() if ended else status
        last = (status or self.settings.prompt) if typed is None else typed
        last = lay_out(last, max(self.view.width - 1, 2), colours=False)[0 if typed is None else -1]
        if typed is None and last != ":":
            last = INVERSE + last + PLAIN
        await self.console.show([*rows, *["~" * ended] * (self.view.height - len(rows)), last])

    async def _read(self) -> bytes:
        """The next block. While the input is quiet, show what there is and give way to any key."""
        if len(self.view.data) > MAX_INPUT:
            self.view.complete = True
            raise _Interrupted(f"Only the first {MAX_INPUT >> 20} MiB can be shown")
        await self._breathe()
        drawn = not self.shown
        while True:
            try:
                return await self.task.within(_POLL, self.task.read(self.file))
            except TimeoutError:
                self._yield_to_keys()
                if not drawn:
                    await self._draw()
                    drawn = True

    def _yield_to_keys(self) -> None:
        if self.console.has_keys():
            raise _Interrupted

    async def _breathe(self) -> None:
        if self.task.due():
            await self.task.pause()
            if self.console.take_interrupt():
                raise _Interrupted
