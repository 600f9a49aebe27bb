"""CodeMirror, behind the few operations that the editor panel needs."""

from collections.abc import Callable

from app.dom import Js, js_value
from app.highlighting import highlighters, language_for_file
from app.panel import Slot
from app.text_file import shared_ends

# Counting matches must not hold up typing.
MOST_COUNTED, LONGEST_COUNTED = 999, 300_000


def document_of(slot: Slot, text: str) -> Js:
    return slot.libraries["codemirror"].textFrom(js_value(text.encode()))


class TextView:
    def __init__(
        self,
        slot: Slot,
        parent: Js,
        document: Js,
        indentation: str,
        read_only: bool,
        on_update: Callable[[bool], None],
    ) -> None:
        """Show `document`. `on_update` hears of each change of state, and whether the text changed."""
        self._library = library = slot.libraries["codemirror"]
        self._languages = slot.libraries["languages"]
        self._language = library.Compartment.new()
        self._wrapping = library.Compartment.new()
        view_type = library.EditorView

        def listener(update: Js) -> None:
            if update.transactions.length:
                on_update(update.docChanged)

        extensions = [
            library.basicSetup,
            library.search(top=True),
            library.keymap.of(js_value([library.indentWithTab])),
            library.indentUnit.of(indentation),
            library.EditorState.readOnly.of(read_only),
            *(library.syntaxHighlighting(each) for each in highlighters(self._languages)),
            view_type.contentAttributes.of(
                js_value({"aria-label": f"Text of {slot.title}", "tabindex": "0"})
            ),
            view_type.updateListener.of(slot.scope.callback(listener)),
            self._language.of(js_value([])),
            self._wrapping.of(js_value([])),
        ]
        self._view = view_type.new(js_value({"doc": document, "parent": parent, "extensions": extensions}))
        slot.scope.defer(lambda: self._view.destroy())
        self._saved = self._view.state.doc

    @property
    def text(self) -> str:
        return str(self._view.state.doc.toString())

    @property
    def length(self) -> int:
        return int(self._view.state.doc.length)

    @property
    def modified(self) -> bool:
        return not self._view.state.doc.eq(self._saved)

    @property
    def cursor(self) -> tuple[int, int]:
        state = self._view.state
        head = state.selection.main.head
        line = state.doc.lineAt(head)
        return line.number, head - line.from_ + 1

    def matches(self) -> str:
        """How many places the search finds, and which of them is selected."""
        state = self._view.state
        query = self._library.getSearchQuery(state)
        if not query.valid:
            return "Not a valid pattern" if query.search else ""
        if state.doc.length > LONGEST_COUNTED:
            return ""
        cursor, selected = query.getCursor(state), state.selection.main
        places: list[tuple[int, int]] = []
        while len(places) < MOST_COUNTED and not (found := cursor.next()).done:
            places.append((found.value.from_, found.value.to))
        total = f"{len(places)}{'+' * (len(places) == MOST_COUNTED)}"
        if (selected.from_, selected.to) in places:
            return f"{places.index((selected.from_, selected.to)) + 1} of {total}"
        return f"{total} found" if places else "No match"

    def mark_saved(self, text: str) -> None:
        """From now on, the view is modified if it differs from `text`."""
        self._saved = self._view.state.toText(text)

    def replace(self, text: str) -> None:
        """Change only the lines that differ, so that the cursor and the scroll position stay."""
        old, new = self.text.split("\n"), text.split("\n")
        if old == new:
            return
        head, tail = shared_ends(old, new)
        # At least one whole line of each text is replaced, so no line break has to be accounted for.
        if head + tail == min(len(old), len(new)):
            head, tail = (head - 1, tail) if head else (head, tail - 1)
        document = self._view.state.doc
        change = {
            "from": document.line(head + 1).from_,
            "to": document.line(len(old) - tail).to,
            "insert": "\n".join(new[head : len(new) - tail]),
        }
        self._view.dispatch(js_value({"changes": change}))

    def go_to(self, line: int) -> None:
        document = self._view.state.doc
        position = document.line(max(1, min(line, document.lines))).from_
        centre = self._library.EditorView.scrollIntoView(position, y="center")
        self._view.dispatch(js_value({"selection": {"anchor": position}, "effects": centre}))

    def wrap(self, wrapped: bool) -> None:
        extension = self._library.EditorView.lineWrapping if wrapped else js_value([])
        self._view.dispatch(effects=self._wrapping.reconfigure(extension))

    def run(self, command: str) -> None:
        """Run a command that static/vendor/codemirror.js exports."""
        getattr(self._library, command)(self._view)

    def focus(self) -> None:
        self._view.focus()

    async def highlight_as(self, name: str) -> str:
        """Load the grammar for a file of this name, and return the name of its language."""
        language = language_for_file(self._languages, name, self._view.state.doc.line(1).text)
        if not language:
            return "Plain text"
        self._view.dispatch(effects=self._language.reconfigure(await language.load()))
        return str(language.name)
