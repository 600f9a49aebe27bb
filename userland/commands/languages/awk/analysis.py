"""What the compiler must know about a whole program: which names are arrays, and what the program touches."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.columns import LAST, MAX_COLUMN
from userland.commands.languages.awk.kinds import Kind
from userland.commands.languages.awk.syntax import Node, Program, ProgramError, walk

TEXT_SPECIALS = {
    **dict.fromkeys(("FS", "OFS"), " "),
    **dict.fromkeys(("RS", "ORS"), "\n"),
    **dict.fromkeys(("CONVFMT", "OFMT"), "%.6g"),
    **dict.fromkeys(("FILENAME", "RT", "ERRNO", "FIELDWIDTHS"), ""),
    "SUBSEP": "\x1c",
    "FPAT": "[^[:space:]]+",
}
NUMERIC_SPECIALS = ("NR", "FNR", "NF", "RSTART", "RLENGTH", "ARGC", "ARGIND", "IGNORECASE")
ARRAY_SPECIALS = ("ARGV", "ENVIRON", "PROCINFO")
SPECIALS = frozenset({*TEXT_SPECIALS, *NUMERIC_SPECIALS, *ARRAY_SPECIALS})
SPLITTING = frozenset({"FS", "RS", "FIELDWIDTHS", "FPAT", "IGNORECASE"})

ARRAY_ARGUMENTS = {"split": (1, 3), "patsplit": (1, 3), "match": (2,), "asort": (0, 1), "asorti": (0, 1)}
TAKES_EITHER = ("length", "isarray", "typeof")
WAITING_BUILTINS = ("system", "close", "fflush", "asort", "asorti")


@dataclass(slots=True, eq=False)
class Symbol:
    name: str
    is_parameter: bool = False
    kind: Kind = Kind.NONE
    """Of its value, or of its elements. It only widens, until the program compiles without a change."""
    text_keys: bool = False
    """False while every subscript is a whole number, which can then be the key as it is."""
    as_array: bool = False
    as_scalar: bool = False

    @property
    def identifier(self) -> str:
        return ("p_" if self.is_parameter else "v_") + self.name

    @property
    def is_array(self) -> bool:
        """A parameter that is used both ways is told apart as it runs, as after `isarray`."""
        return self.as_array and not (self.is_parameter and self.as_scalar)

    def loosen(self) -> None:
        """Assume nothing, because code that the compiler does not follow fills it."""
        self.kind, self.text_keys = Kind.ANY, True


@dataclass(slots=True, eq=False)
class Routine:
    """A user's function."""

    definition: s.Function
    parameters: dict[str, Symbol]
    result: Symbol
    callees: set["Routine"] = field(default_factory=set)
    waits: bool = False
    """It may pause, and so is a generator."""
    recursive: bool = False


def changed_place(node: Node) -> Node | None:
    """What a node assigns to."""
    if isinstance(node, s.Assign | s.Postfix):
        return node.target
    if isinstance(node, s.Getline):
        return node.target or s.whole_line()
    if isinstance(node, s.ForIn):
        return node.variable
    return node.arguments[2] if isinstance(node, s.Builtin) and node.name in ("sub", "gsub") else None


def has_effects(*roots: Node) -> bool:
    return any(changed_place(node) or isinstance(node, s.Call | s.IndirectCall) for node in walk(*roots))


def _is_field(node: Node | None) -> bool:
    """Whether it needs the record to be split."""
    return (isinstance(node, s.Field) and node.constant != 0) or (
        isinstance(node, s.Variable) and node.name == "NF"
    )


def _waits(node: Node) -> bool:
    if isinstance(node, s.Builtin):
        return node.name in WAITING_BUILTINS
    return isinstance(node, s.Loop | s.ForIn | s.Getline) or (isinstance(node, s.Print) and bool(node.mode))


class Analysis:
    def __init__(self, program: Program) -> None:
        self.globals: dict[str, Symbol] = {}
        self.routines = {
            name: Routine(function, {it: Symbol(it, True) for it in function.parameters}, Symbol(name))
            for name, function in program.functions.items()
        }
        for routine in self.routines.values():
            for name in sorted(routine.parameters.keys() & SPECIALS):
                message = f"error: cannot use special variable `{name}' as a function parameter"
                raise ProgramError(message, routine.definition.line)
        self._passes: list[tuple[Symbol, Symbol]] = []
        top_level = list(walk(program.rules, *program.blocks.values()))
        in_functions = [(routine, list(walk(routine.definition.body))) for routine in self.routines.values()]
        for owner, nodes in [(None, top_level), *in_functions]:
            self._note_uses(owner, nodes)
        self._spread_arrays()
        self._find_waits()
        everything = top_level + [node for _, nodes in in_functions for node in nodes]
        self.strings = {node.value for node in everything if isinstance(node, s.String)}
        self._functions_use_fields = any(_is_field(node) for _, nodes in in_functions for node in nodes)
        fields = [
            node.constant if isinstance(node, s.Field) else None for node in everything if _is_field(node)
        ]
        changed = [place for node in everything if (place := changed_place(node))]
        self.uses_fields = bool(fields)
        self.changes_fields = any(map(_is_field, changed))
        self.changes_record = self.changes_fields or any(isinstance(it, s.Field) for it in changed)
        self._changed_fields = {it.constant for it in changed if isinstance(it, s.Field)}
        self.changes_operands = any(isinstance(it, s.Element) and _root(it).name == "ARGV" for it in changed)
        self.last_field = (
            -1 if None in fields or self.changes_fields else max(filter(None, fields), default=0)
        )
        """The highest field that is ever read, or -1 if there is no telling."""
        later = map(changed_place, walk(program.rules, list(program.functions.values())))
        self.splits_early = self.changes_fields or any(
            isinstance(place, s.Variable) and place.name in SPLITTING for place in later
        )
        """Splitting a record only when a rule needs its fields would give other fields."""
        self.columns = self._find_columns(program.rules, everything)

    def _find_columns(self, rules: list[s.Rule], everything: list[Node]) -> tuple[int, ...]:
        """The fields that the rules read, if those are fixed and are needed for every record."""
        if self.splits_early or self.changes_record or self._functions_use_fields:
            return ()
        for node in everything:
            if isinstance(node, s.Getline) and not node.source:
                return ()
            if isinstance(node, s.Builtin) and node.name == "typeof":
                return ()
        if not any(self.needs_fields(rule.patterns or rule.action) for rule in rules):
            return ()
        nodes = [node for node in walk(rules) if _is_field(node)]
        fields = [node for node in nodes if isinstance(node, s.Field)]
        numbers = [LAST if node.is_last else node.constant or MAX_COLUMN for node in fields]
        counts_fields = len(nodes) - len(fields) > numbers.count(LAST)
        return () if counts_fields or max(numbers) >= MAX_COLUMN else tuple(sorted(set(numbers)))

    def symbol(self, name: str, routine: Routine | None) -> Symbol:
        if routine and name in routine.parameters:
            return routine.parameters[name]
        if name not in self.globals:
            if name in self.routines:
                raise ProgramError(f"error: function `{name}' is used as a variable or an array")
            self.globals[name] = symbol = Symbol(name, as_array=name in ARRAY_SPECIALS)
            if name in ARRAY_SPECIALS or name == "IGNORECASE":
                symbol.loosen()
            elif name in SPECIALS:
                symbol.kind = Kind.STRING if name in TEXT_SPECIALS else Kind.WHOLE
        return self.globals[name]

    def may_be_assigned(self, node: s.Field) -> bool:
        """Whether the field can hold something other than input."""
        if node.constant in (0, None):
            return self.changes_record
        return not self._changed_fields.isdisjoint((node.constant, None))

    def needs_fields(self, *roots: object) -> bool:
        calls = (s.Call, s.IndirectCall) if self._functions_use_fields else ()
        return any(_is_field(node) or isinstance(node, calls) for node in walk(*roots))

    def callees(self, node: Node) -> list[Routine]:
        if isinstance(node, s.IndirectCall):
            return [it for it in self.routines.values() if len(it.parameters) >= len(node.arguments)]
        return [self.routines[node.name]] if isinstance(node, s.Call) and node.name in self.routines else []

    def _note_uses(self, routine: Routine | None, nodes: list[Node]) -> None:
        explained: set[Node] = set()
        for node in nodes:
            if isinstance(node, s.Variable) and node not in explained:
                self.symbol(node.name, routine).as_scalar = True
            for array in _array_operands(node):
                explained.add(array)
                if isinstance(array, s.Variable):
                    self.symbol(array.name, routine).as_array = True
                elif isinstance(array, s.Element):
                    self.symbol(_root(array).name, routine).loosen()
            if isinstance(node, s.Builtin) and node.name in TAKES_EITHER:
                explained.update(node.arguments)
            elif isinstance(node, s.Call | s.IndirectCall):
                explained.update(node.arguments)
                self._note_call(routine, node)
            if isinstance(node, s.Variable):
                self.symbol(node.name, routine)
            if routine:
                routine.waits |= _waits(node)

    def _note_call(self, caller: Routine | None, node: s.Call | s.IndirectCall) -> None:
        if (
            caller
            and isinstance(node, s.Call)
            and node.name in caller.parameters.keys() - self.routines.keys()
        ):
            raise ProgramError(f"error: attempt to use non-function `{node.name}' in function call")
        for callee in self.callees(node):
            if caller:
                caller.callees.add(callee)
            for argument, parameter in zip(node.arguments, callee.parameters.values(), strict=False):
                if isinstance(argument, s.Variable):
                    self._passes.append((self.symbol(argument.name, caller), parameter))
                elif isinstance(argument, s.Element):
                    self._passes.append((Symbol("", as_scalar=True), parameter))

    def _spread_arrays(self) -> None:
        """An array parameter makes its arguments arrays. Caller and callee must agree on the contents."""
        spreading = True
        while spreading:
            spreading = False
            for argument, parameter in self._passes:
                if parameter.is_array and not argument.as_array and not argument.as_scalar:
                    argument.as_array = spreading = True
        for argument, parameter in self._passes:
            if argument.as_array or parameter.as_array:
                parameter.loosen()
                if argument.as_array:
                    argument.loosen()

    def _find_waits(self) -> None:
        reached = {routine: _reachable(routine) for routine in self.routines.values()}
        for routine, others in reached.items():
            routine.recursive = routine in others
        waiting = {routine for routine in reached if routine.waits or routine.recursive}
        for routine, others in reached.items():
            routine.waits = routine in waiting or not waiting.isdisjoint(others)


def _reachable(start: Routine) -> set[Routine]:
    found: set[Routine] = set()
    pending = [start]
    while pending:
        new = pending.pop().callees - found
        found |= new
        pending += new
    return found


def _root(node: s.Variable | s.Element) -> s.Variable:
    while isinstance(node, s.Element):
        node = node.array
    return node


def _array_operands(node: Node) -> Iterator[Node]:
    if isinstance(node, s.Element | s.ForIn):
        yield node.array
    elif isinstance(node, s.Delete) and isinstance(node.target, s.Variable):
        yield node.target
    elif isinstance(node, s.Builtin):
        yield from (
            node.arguments[at] for at in ARRAY_ARGUMENTS.get(node.name, ()) if at < len(node.arguments)
        )
