"""How nano looks: the title, the text, the line for messages and questions, and the hints."""

from collections.abc import Callable
from dataclasses import dataclass

from prompt_toolkit.filters import has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import (
    BufferControl,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    NumberedMargin,
    Window,
    WindowAlign,
)
from prompt_toolkit.layout.processors import BeforeInput, TabsProcessor

from userland.screen.application import Field

Hints = tuple[tuple[str, str], ...]

# Ctrl-W also finds, but is not advertised: a browser closes the tab on it.
EDITING: Hints = (
    *(("^G", "Help"), ("^X", "Exit"), ("^S", "Save"), ("^O", "Save As"), ("^F", "Find"), ("^\\", "Replace")),
    *(("^K", "Cut"), ("^U", "Paste"), ("M-U", "Undo"), ("M-E", "Redo"), ("^C", "Location"), ("^_", "Go To")),
)
CANCEL: Hints = (("^C", "Cancel"),)
CHOICES = {"y": "Yes", "n": "No", "a": "All"}
HELP = """\
 ^S        save                     ^O        save under a name
 ^X        leave                    ^Z        suspend
 ^F        find                     M-W M-Q   next, previous match
 ^\\ M-R    replace                  ^_ M-G    go to a line
 ^K        cut the line or region   M-6       copy it
 ^U        paste                    M-A ^6    set the mark (or use Shift)
 M-U M-E   undo, redo               ^C        show the position
 ^A ^E     start, end of the line   ^Y ^V     a page up, down
 M-\\ M-/   start, end of the file   M-N       line numbers

 ^ is Ctrl. M- is Alt, or Esc and then the key. Press any key to go back."""
_HINT_WIDTH = 13


@dataclass(slots=True)
class Preferences:
    tab: int
    numbers: bool
    auto_indent: bool
    spaces_for_tab: bool
    wrap: bool
    read_only: bool


class EditorLayout:
    def __init__(self, preferences: Preferences, title: Callable[[], str]) -> None:
        self.text = Field(multiline=True, read_only=preferences.read_only)
        self.answer = Field(multiline=False)
        self.message = ""
        self.question = ""
        self.hints = EDITING
        tabs = TabsProcessor(preferences.tab, " ", " ", style="")
        self.window = Window(BufferControl(self.text, input_processors=[tabs]), wrap_lines=preferences.wrap)
        if preferences.numbers:
            self.toggle_numbers()
        asking = has_focus(self.answer)
        answer = BufferControl(self.answer, input_processors=[BeforeInput(lambda: self.question + " ")])
        message = FormattedTextControl(lambda: [("reverse", f"[ {self.message} ]" if self.message else "")])
        self.root = HSplit(
            [
                Window(FormattedTextControl(title), height=1, style="reverse"),
                self.window,
                ConditionalContainer(Window(answer, height=1, style="reverse"), asking),
                ConditionalContainer(Window(message, height=1, align=WindowAlign.CENTER), ~asking),
                Window(FormattedTextControl(self._hints), height=2),
            ]
        )

    def toggle_numbers(self) -> None:
        self.window.left_margins = [] if self.window.left_margins else [NumberedMargin()]

    def _hints(self) -> StyleAndTextTuples:
        fragments: StyleAndTextTuples = []
        for row in self.hints[::2], self.hints[1::2]:
            for key, action in row:
                fragments += ("reverse", key), ("", f" {action}".ljust(_HINT_WIDTH - len(key)))
            fragments.append(("", "\n"))
        return fragments
