"""Reads a command from a terminal: readline's behaviour on prompt_toolkit."""

import re
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass
from functools import partial

from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.document import Document
from prompt_toolkit.enums import EditingMode
from prompt_toolkit.filters import Condition, emacs_mode, vi_insert_mode, vi_navigation_mode
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples, to_formatted_text
from prompt_toolkit.key_binding import KeyPressEvent, merge_key_bindings
from prompt_toolkit.key_binding.bindings.auto_suggest import load_auto_suggest_bindings
from prompt_toolkit.layout import BufferControl, Window
from prompt_toolkit.layout.processors import AppendAutoSuggestion, TabsProcessor

from userland.screen.application import Field, Screen
from userland.screen.console import Console, key_name
from userland.shell.interactive.highlight import Highlighter
from userland.shell.interactive.matches import Matches

# The marks of OSC 133 tell a terminal where the prompt starts and where typing does.
PROMPT_START, INPUT_START = "\x1b]133;A\x07", "\x1b]133;B\x07"
_NOT_COLOUR = re.compile(
    r"\x1b\][^\a\x1b]*(?:\a|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-ln-~]|\x1b[()].|\x1b[^\[]|[\a\r]"
)
_ASK_ABOVE = 100


class Cancelled(Exception):
    """Ctrl-C."""


@dataclass(slots=True)
class Request:
    prompt: str
    continuation: str
    history: list[str]
    commands: Container[str]
    vi: bool
    colours: bool
    text: str = ""


class LineEditor:
    def __init__(
        self,
        console: Console,
        is_incomplete: Callable[[str], bool],
        complete: Callable[[str, int], Awaitable[Matches]],
    ) -> None:
        self.console = console
        self._is_incomplete = is_incomplete
        self._complete = complete
        self._highlighter = Highlighter()
        self._line = Field(multiline=True, on_text_changed=self._suggest)
        self._above = ""
        self._prompts: list[StyleAndTextTuples] = [[], []]
        self._ending: type[Exception] | None = None
        self._last_search = ""
        self._used = False
        processors = [TabsProcessor(8, " ", " ", style=""), AppendAutoSuggestion("ansibrightblack")]
        control = BufferControl(self._line, processors, lexer=self._highlighter)
        window = Window(control, wrap_lines=True, get_line_prefix=self._prefix, dont_extend_height=True)
        self._screen = Screen(console, window)
        self._bind()

    async def read(self, request: Request) -> str:
        """A whole command, which may have several lines. Raises `Cancelled` or `EOFError`."""
        screen = self._screen
        self._request, self._ending = request, None
        self._highlighter.commands, self._highlighter.enabled = request.commands, request.colours
        above, newline, last = re.sub("[\x01\x02]", "", request.prompt).rpartition("\n")
        self._above = PROMPT_START + above + newline + "".join(_NOT_COLOUR.findall(last))
        self._prompts = [_fragments(last), _fragments(request.continuation)]
        screen.editing_mode = EditingMode.VI if request.vi else EditingMode.EMACS
        screen.reset()
        self._line.start(request.text, request.history)
        async with self.console:
            # A row of spaces wraps only if output left a line unfinished, which the prompt would overwrite.
            await self.console.write(f"{' ' * self.console.columns}\r" * self._used + self._above)
            self._used = True
            await screen.draw()
            await self.console.write(INPUT_START)
            try:
                await screen.interact()
            finally:
                if not self.console.closed:
                    await self._leave_line("^C" * (self._ending is Cancelled))
        if self._ending:
            raise self._ending
        return self._line.text

    def _bind(self) -> None:
        screen, line = self._screen, self._line
        screen.key_bindings = merge_key_bindings([screen.keys, load_auto_suggest_bindings()])
        screen.handle("enter, c-j, c-o", self._enter)
        screen.handle("escape enter", lambda _: line.newline(copy_margin=False), emacs_mode)
        screen.handle("escape #", self._comment_out, emacs_mode)
        screen.handle("c-c", partial(self._end, Cancelled))
        screen.handle("c-d", partial(self._end, EOFError), Condition(lambda: not line.text))
        screen.handle("c-z, c-\\", lambda _: None)
        screen.handle("c-n, c-p", self._step, vi_insert_mode)
        screen.handle("end", self._to_end)
        screen.bind("c-i", self._tab)
        screen.bind("c-l", self._clear)
        screen.bind("c-r", partial(self._search, -1))
        screen.bind("c-s", partial(self._search, 1))
        screen.bind("/, ?", partial(self._search, -1), vi_navigation_mode)

    def _prefix(self, line_number: int, wraps: int) -> StyleAndTextTuples:
        return [] if wraps else self._prompts[line_number > 0]

    def _suggest(self, _: object) -> None:
        text, request = self._line.text, self._request
        if request.colours and text.strip() and "\n" not in text and not self.console.has_keys():
            found = next((old for old in reversed(request.history) if old.startswith(text)), "")
            if rest := found[len(text) :].partition("\n")[0]:
                self._line.suggestion = Suggestion(rest)

    def _enter(self, _: KeyPressEvent) -> None:
        line = self._line
        if not self._is_incomplete(line.text + "\n"):
            self._screen.finish()
            return
        if self._screen.editing_mode is EditingMode.VI or line.document.on_last_line:
            line.cursor_position = len(line.text)
        self._screen.vi_state.reset()
        line.insert_text("\n")

    def _end(self, reason: type[Exception], _: KeyPressEvent) -> None:
        self._ending = reason
        self._screen.finish()

    def _comment_out(self, _: KeyPressEvent) -> None:
        self._line.text = "#" + self._line.text.replace("\n", "\n#")
        self._screen.finish()

    def _step(self, event: KeyPressEvent) -> None:
        (self._line.auto_up if event.data == "\x10" else self._line.auto_down)()

    def _to_end(self, _: KeyPressEvent) -> None:
        line = self._line
        if line.suggestion and line.document.is_cursor_at_the_end:
            line.insert_text(line.suggestion.text)
        line.cursor_position += line.document.get_end_of_line_position()

    async def _leave_line(self, note: str = "") -> None:
        """Draw the command for the last time, with a note where a suggestion would be."""
        line = self._line
        cursor, line.cursor_position = line.cursor_position, len(line.text)
        line.suggestion = Suggestion(note)
        await self._screen.draw(last=True)
        line.cursor_position, line.suggestion = cursor, None

    async def _clear(self) -> None:
        await self._screen.erase()
        await self.console.write("\x1b[H\x1b[2J" + self._above)

    async def _tab(self) -> None:
        line = self._line
        if "\n" in line.text and not line.document.current_line_before_cursor.strip():
            line.insert_text("\t")
            return
        with self.console.interruptible():
            matches = await self._complete(line.text, line.cursor_position)
        replacement = matches.replacement()
        if replacement != matches.typed:
            before = line.text[: line.cursor_position - len(matches.typed)] + replacement
            after = line.document.text_after_cursor
            line.document = Document(before + after.removeprefix(" " * before.endswith(" ")), len(before))
        elif len(matches.words) > 1:
            await self._leave_line()
            if len(matches.words) <= _ASK_ABOVE or await self._wants_all(len(matches.words)):
                await self.console.write("".join(row + "\n" for row in matches.listing(self.console.columns)))
            await self.console.write(self._above)

    async def _wants_all(self, count: int) -> bool:
        await self.console.write(f"Display all {count} possibilities? (y or n)")
        key = await self.console.key()
        await self.console.write("\n")
        return key is not None and key_name(key) in ("y", "Y", " ", "c-i")

    async def _search(self, direction: int) -> None:
        """Incremental search. A key that is not part of it ends it, and then has its usual effect."""
        line, history, prompt = self._line, self._request.history, self._prompts[0]
        origin, sought, failed = (line.working_index, line.cursor_position), "", False
        while True:
            label = f"({'failed ' * failed}{'reverse-' * (direction < 0)}i-search)`{sought}': "
            self._prompts[0], line.suggestion = [("", label)], None
            key = await self._screen.next_key()
            name, start = key_name(key), line.working_index
            if name in ("c-r", "c-s"):
                direction = -1 if name == "c-r" else 1
                start, sought = start + direction, sought or self._last_search
            elif name == "c-h":
                start, sought = origin[0], sought[:-1]
            elif len(name) == 1 or name == "<bracketed-paste>":
                sought += key.data
            else:
                break
            shown = line.text if name in ("c-r", "c-s") else None
            places = (
                range(min(start, len(history) - 1), -1, -1) if direction < 0 else range(start, len(history))
            )
            found = next((at for at in places if sought in history[at] and history[at] != shown), None)
            failed = found is None
            if found is not None and sought:
                line.working_index = found
                line.cursor_position = line.text.rfind(sought)
        self._prompts[0], self._last_search = prompt, sought or self._last_search
        if name == "c-g":
            line.working_index, line.cursor_position = origin
        elif name not in ("escape", "c-j") or self.console.has_keys():
            self.console.push_back(key)


def _fragments(prompt: str) -> StyleAndTextTuples:
    return to_formatted_text(ANSI(_NOT_COLOUR.sub("", re.sub("[\x01\x02\n]", "", prompt))))
