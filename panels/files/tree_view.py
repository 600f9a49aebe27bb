"""Draws the rows of a `Tree` that are in sight, and turns the pointer and the keys into changes to it."""

import posixpath
import time
from collections.abc import Callable

import htpy as h

from app.components import byte_size, icon
from app.dom import Js, chord, js, shortcut
from app.panel import Panel
from app.paths import file_icon
from app.repositories import STATUS_NAMES, status_mark
from panels.files.info import moment
from panels.files.tree import Row, Tree

ROW_HEIGHT, TOUCH_ROW_HEIGHT = 24, 38
SPARE_ROWS = 10
TYPING_PAUSE = 0.8


class TreeView:
    def __init__(
        self, panel: Panel, tree: Tree, changed: Callable[[], None], enter: Callable[[str], None]
    ) -> None:
        self.element = element = panel.find(".tree")
        self._tree = tree
        self._changed = changed
        self._enter = enter
        self._open_file = panel.workbench.open_file
        self._morph = panel.workbench.morph
        self._id = panel.slot.id
        self._row_height = TOUCH_ROW_HEIGHT if js.matchMedia("(pointer: coarse)").matches else ROW_HEIGHT
        self._drawn: dict[int, Row] = {}
        self._typed, self._typed_at = "", 0.0
        self._shown_current = ""
        # Git's letter for each path that has changes.
        self.statuses: dict[str, str] = {}
        scope = panel.scope
        scope.listen(element, "scroll", lambda _: self._draw_if_scrolled_away())
        scope.listen(element, "click", self._on_click)
        scope.listen(element, "keydown", self._on_key)
        observer = js.ResizeObserver.new(scope.callback(lambda *_: self._draw_if_scrolled_away()))
        observer.observe(element)
        scope.defer(lambda: observer.disconnect())

    def row_at(self, event: Js) -> Row | None:
        element = event.target.closest("[data-row]")
        return self._drawn.get(int(element.dataset.row)) if element else None

    def element_of(self, path: str) -> Js:
        return self.element.querySelector(f"#{self._row_id(path)}")

    def draw(self) -> None:
        tree, element = self._tree, self.element
        current = tree.current_number
        total = f"height: {len(tree.rows) * self._row_height}px; --row-height: {self._row_height}px"
        element.firstChild.style.cssText = total
        if current is not None and tree.current != self._shown_current:
            self._shown_current = tree.current
            top = current * self._row_height
            element.scrollTop = min(
                top, max(element.scrollTop, top + self._row_height - element.clientHeight)
            )
        numbers = {*self._in_sight(SPARE_ROWS), *([] if current is None else [current])}
        self._drawn = {number: tree.rows[number] for number in sorted(numbers)}
        self._morph(element.firstChild, [self._row(number, row) for number, row in self._drawn.items()])
        if current is None:
            element.removeAttribute("aria-activedescendant")
        else:
            element.setAttribute("aria-activedescendant", self._row_id(tree.current))

    def _row_id(self, path: str) -> str:
        """An element stays with its file as rows shift, so a click never lands on another file."""
        return f"{self._id}-{path.encode(errors='surrogateescape').hex()}"

    def _in_sight(self, spare: int) -> range:
        first = int(self.element.scrollTop // self._row_height)
        last = first + self.element.clientHeight // self._row_height + 2
        return range(max(0, first - spare), min(len(self._tree.rows), last + spare))

    def _draw_if_scrolled_away(self) -> None:
        if any(number not in self._drawn for number in self._in_sight(2)):
            self.draw()

    def _row(self, number: int, row: Row) -> h.Element:
        tree, entry = self._tree, row.entry
        is_open, is_list = tree.is_open(row), tree.list_order is not None
        status = self.statuses.get(row.path)
        size = byte_size(entry.size) if entry.kind == "file" else ""
        modified = moment(entry.mtime_ms) if is_list else ""
        # A row's text is its name alone. The style sheet draws the rest, and this is how it is read out.
        facts = [entry.link and f"links to {entry.link}", status and STATUS_NAMES[status]]
        facts += [size, modified] * is_list
        attributes: dict[str, h.Attribute] = {
            "id": self._row_id(row.path),
            "class": ["tree-row", {"current": row.path == tree.current}],
            "role": "treeitem",
            "aria-label": entry.name,
            "aria-description": ", ".join(filter(None, facts)) or None,
            "aria-level": row.depth + 1,
            "aria-posinset": row.position,
            "aria-setsize": row.siblings,
            "aria-selected": str(row.path in tree.selected).lower(),
            "aria-expanded": str(is_open).lower() if row.is_folder and not is_list else None,
            "data-row": number,
            "draggable": "true",
            "style": f"top: {number * self._row_height}px; --depth: {row.depth}",
            "title": entry.name,
        }
        if row.is_folder:
            arrow = icon("chevron-down" if is_open else "chevron-right")
            symbol = icon("folder-open" if is_open else "folder", "folder")
        else:
            arrow, symbol = icon(""), icon("file-symlink" if entry.link else file_icon(entry.name))
        return h.div(attributes)[
            not is_list and arrow,
            symbol,
            h.span(".clipped")[entry.name, entry.link and h.span(".muted", data_fact=f" → {entry.link}")],
            status and status_mark(status, row.is_folder),
            h.span(".size", data_fact=size),
            is_list and h.span(".modified", data_fact=modified),
        ]

    def _on_click(self, event: Js) -> object:
        tree, row, opening = self._tree, self.row_at(event), None
        if row is None:
            tree.select("")
        elif event.shiftKey:
            tree.select_up_to(row.path)
        elif event.ctrlKey or event.metaKey:
            tree.toggle_selected(row.path)
        else:
            tree.select(row.path)
            opening = self._activate(row)
        self._changed()
        return opening

    def _activate(self, row: Row) -> object:
        if not row.is_folder:
            return self._open_file(row.path)
        if self._tree.list_order:
            self._enter(row.path)
        else:
            self._tree.set_expanded(row.path, row.path not in self._tree.expanded)
        return None

    def _on_key(self, event: Js) -> object:
        tree, pressed, opening = self._tree, chord(event), None
        row = tree.row(tree.current)
        if (target := self._destination(pressed.removeprefix("Shift+"), row)) is not None:
            (tree.select_up_to if event.shiftKey else tree.select)(target.path)
        elif row and pressed == "Enter":
            opening = self._activate(row)
        elif row and row.is_folder and pressed in ("ArrowLeft", "ArrowRight") and not tree.list_order:
            tree.set_expanded(row.path, pressed == "ArrowRight")
        elif row and pressed == " ":
            tree.toggle_selected(row.path)
        elif pressed == shortcut("Mod+A"):
            tree.selected = {each.path for each in tree.rows}
        elif pressed == "Escape":
            tree.select("")
        elif len(pressed.removeprefix("Shift+")) == 1:
            self._jump_to_name(event.key)
        else:
            return None
        event.preventDefault()
        self._changed()
        return opening

    def _destination(self, key: str, row: Row | None) -> Row | None:
        tree = self._tree
        here = -1 if tree.current_number is None else tree.current_number
        page = self.element.clientHeight // self._row_height
        steps = {
            "ArrowDown": 1,
            "ArrowUp": -1,
            "PageDown": page,
            "PageUp": -page,
            "Home": -here,
            "End": len(tree.rows),
        }
        is_open = row and tree.is_open(row)
        if key == "ArrowLeft" and row and not is_open:
            return tree.row(posixpath.dirname(row.path))
        if key == "ArrowRight" and is_open:
            key = "ArrowDown"
        if key not in steps or not tree.rows:
            return None
        return tree.rows[max(0, min(here + steps[key], len(tree.rows) - 1))]

    def _jump_to_name(self, letter: str) -> None:
        now = time.monotonic()
        self._typed = (self._typed if now - self._typed_at < TYPING_PAUSE else "") + letter
        self._typed_at = now
        if row := self._tree.next_starting_with(self._typed):
            self._tree.select(row.path)
