"""The graph of `git log --graph`. Lanes are two characters apart, and move left a step each row until they settle."""

from collections.abc import Callable, Iterator, Sequence

_COLOURS = ("31", "32", "33", "34", "35", "36", "1;31", "1;32", "1;33", "1;34", "1;35", "1;36")
Cell = tuple[str, str]
"""A character, and the commit whose lane it belongs to."""
_BLANK = " ", ""


class Graph:
    def __init__(self, paint: Callable[[str, str], str]) -> None:
        self._paint = paint
        self._colours: dict[str, int] = {}
        self._colour = -1
        self._above: list[str] = []
        """The commit that each lane leads to, above the current commit."""
        self._below: list[str] = []
        self._places: dict[int, int] = {}
        """The lane below that the line at each position is heading for."""
        self._commit = ""
        self._parents: Sequence[str] = ()
        self._lane = 0
        self._leans_left = False
        self._growth = 0
        self._last_row: dict[int, str] = {}
        self._fanned: tuple[int, int] | None = None
        """If the last row was a merge's fan: its lane, and how many lanes it added."""
        self.width = 0

    def advance(self, commit: str, parents: Sequence[str]) -> None:
        self._commit, self._parents = commit, parents
        self._above, self._below, self._places = self._below, [], {}
        self.width = self._growth = 0
        lanes = self._lanes()
        self._lane = lanes.index(commit)
        for id in lanes:
            if id != commit:
                self._route(id)
                continue
            for number, parent in enumerate(parents):
                self._colour += len(parents) > 1 or commit not in self._above
                self._colours.setdefault(
                    parent, self._colour if len(parents) > 1 else self._colours.get(commit, self._colour)
                )
                self._route(parent, first_of_merge=number == 0 and len(parents) > 1)
            self.width += 0 if parents else 2

    def _lanes(self) -> list[str]:
        return self._above if self._commit in self._above else [*self._above, self._commit]

    def _route(self, id: str, first_of_merge: bool = False) -> None:
        if id not in self._below:
            self._below.append(id)
        lane, position = self._below.index(id), self.width
        distance = self._lane - lane
        if first_of_merge:
            self._leans_left = distance > 0
            self._growth = len(self._parents) - 1 - self._leans_left
        if first_of_merge and self._leans_left:
            position -= max(2 * distance - 3, 1)
        elif not first_of_merge and self._growth > 0 and self._places.get(position - 2) == lane:
            position, self._growth = position - 2, -1
        else:
            self.width += 2
        self._places[position] = lane

    def _draw(self, cells: Sequence[Cell]) -> str:
        painted = [self._paint(_COLOURS[self._colours[id] % 12] if id else "", mark) for mark, id in cells]
        return "".join(painted) + " " * (self.width - len(cells))

    def gap(self) -> str:
        """The row between two commits."""
        self._last_row, self._fanned = {}, None
        return self._draw([cell for id in self._above for cell in (("|", id), _BLANK)])

    def padding(self) -> str:
        """The row beside the text of a commit, once the lanes have settled."""
        return self._draw([cell for id in self._below for cell in (("|", id), _BLANK)])

    def rows(self) -> tuple[list[str], list[str]]:
        """The rows that make room for an octopus, then the commit's own and those until the lanes settle."""
        before = [self._keep(row) for row in self._widening()]
        after = [self._draw(self._commit_row())]
        self._last_row, self._fanned = {}, None
        if len(self._parents) > 1:
            after.append(self._keep(self._merge_row()))
            self._fanned = self._lane, self._growth
        while any(lane != position // 2 for position, lane in self._places.items()):
            after.append(self._keep(self._collapsing_row()))
        return before, after

    def _keep(self, cells: list[Cell]) -> str:
        self._last_row = {position: mark for position, (mark, _) in enumerate(cells)}
        self._fanned = None
        return self._draw(cells)

    def _dashes(self) -> int:
        return max(len(self._parents) - 2 - self._leans_left, 0)

    def _widening(self) -> Iterator[list[Cell]]:
        for step in range(2 * self._dashes() if self._lane < len(self._above) - 1 else 0):
            cells: list[Cell] = []
            for lane, id in enumerate(self._above):
                slanted = lane > self._lane and (step or (self._fanned and self._fanned[0] < lane))
                cells += ("\\" if slanted else "|", id), *[_BLANK] * (1 + step * (lane == self._lane))
            yield cells

    def _commit_row(self) -> list[Cell]:
        cells: list[Cell] = []
        for lane, id in enumerate(self._lanes()):
            if lane == self._lane:
                cells.append(("*", ""))
                for parent in self._parents[len(self._parents) - self._dashes() :]:
                    cells += ("-", parent), ("." if parent == self._parents[-1] else "-", parent)
            elif lane > self._lane and self._growth > 0:
                slanted = self._growth > 1 or (
                    self._fanned and self._fanned[0] < lane and self._fanned[1] > 0
                )
                cells.append(("\\" if slanted else "|", id))
            else:
                onward = self._last_row.get(2 * lane + 1) == "/" and self._places.get(2 * lane, -1) < lane
                cells.append(("/" if onward else "|", id))
            cells.append(_BLANK)
        return cells

    def _merge_row(self) -> list[Cell]:
        cells: list[Cell] = []
        filler: Cell = _BLANK
        for lane, id in enumerate(self._lanes()):
            if lane == self._lane:
                marks = ("/|" if self._leans_left else "|").ljust(len(self._parents), "\\")
                for mark, parent in zip(marks, self._parents, strict=True):
                    cells.append((mark, parent))
                    cells += [_BLANK] * (mark == "\\" and (self._growth > 0 or parent != self._parents[-1]))
                cells += [_BLANK] * (self._growth == 0)
            elif lane > self._lane:
                cells += ("\\" if self._growth > 0 else "|", id), _BLANK
            else:
                cells += [("|", id)] if self._leans_left and lane == self._lane - 1 else [("|", id), filler]
                filler = ("_", id) if id == self._parents[0] else filler
        return cells

    def _collapsing_row(self) -> list[Cell]:
        """Each line that is out of place steps left. The first of them may run along the row instead."""
        marks: dict[int, tuple[str, int]] = {}
        places: dict[int, int] = {}
        running = False
        for position, lane in sorted(self._places.items()):
            if position == 2 * lane:
                marks[position], places[position] = ("|", lane), lane
            elif places.get(position - 1, marks.get(position - 1, ("", -1))[1]) != lane:
                step = position - (2 if position - 1 in marks else 1)
                run = range(2 * lane + 3, position - 2, 2) if not running else range(0)
                mark = "|" if step == 2 * lane else "/"
                marks.update(dict.fromkeys(run, ("_", lane)))
                marks[step], places[run[0] if run else step], running = (mark, lane), lane, True
        self._places = places
        row = [marks.get(position) for position in range(max(marks) + 1)]
        return [(cell[0], self._below[cell[1]]) if cell else _BLANK for cell in row]
