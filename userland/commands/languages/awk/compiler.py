"""Compiles a whole program to one Python module.

Each pass compiles everything with the kinds found so far, and widens a variable's kind when it meets a value
that does not fit. The pass that widens nothing is the result.
"""

import ast
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from kernel.text import encode
from userland.commands.languages import python as py
from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.analysis import SPECIALS, Analysis, Routine
from userland.commands.languages.awk.context import Context
from userland.commands.languages.awk.expressions import DEPTH, RULES, condition, initial_value, invoke
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.parser import Parser
from userland.commands.languages.awk.places import FIELDS, LINE, column
from userland.commands.languages.awk.statements import Block, Statements
from userland.commands.languages.awk.syntax import Program, ProgramError
from userland.locale import decode_bytewise
from userland.regex import BYTES

FILENAME = "<awk>"
PATIENT_PASSES = 6


@dataclass(frozen=True, slots=True)
class Settings:
    assigned: frozenset[str] = frozenset()
    """The variables that the command line sets."""
    bytewise: bool = False
    csv: bool = False

    @property
    def regex_flags(self) -> int:
        return BYTES if self.bytewise else 0


@dataclass(frozen=True, slots=True)
class Compiled:
    code: CodeType
    """Defines `rules`, each block such as `BEGIN`, the functions and the variables."""
    constants: dict[str, object]
    kinds: dict[str, Kind]
    reads_input: bool
    uses_fields: bool
    columns: tuple[int, ...]
    """If there are any, `rules` takes each line together with these fields of it."""
    warnings: list[str]


@lru_cache(maxsize=128)
def compile_program(sources: tuple[str, ...], settings: Settings) -> Compiled:
    program, line = Program(), 1
    warnings: list[str] = []
    for source in sources:
        Parser(source, line, warnings).parse_into(program)
        line += source.count("\n") + 1
    if settings.bytewise:
        _spell_in_bytes(program)
    analysis = Analysis(program)
    for name in settings.assigned:
        if name in analysis.routines:
            raise ProgramError(f"fatal: cannot use function `{name}' as variable name", status=2)
        analysis.symbol(name, None)
    module, constants = _compile_until_settled(program, analysis, settings)
    try:
        code = py.compiled(module, FILENAME)
    except SyntaxError as error:
        raise ProgramError("error: loops are nested too deeply", error.lineno or 0) from None
    kinds = {name: symbol.kind for name, symbol in analysis.globals.items()}
    reads_input = bool(program.rules or program.blocks.keys() - {"BEGIN"})
    return Compiled(
        code,
        constants,
        kinds,
        reads_input,
        analysis.uses_fields,
        analysis.columns,
        list(dict.fromkeys(warnings)),
    )


def _spell_in_bytes(program: Program) -> None:
    for node in s.walk(program.rules, *program.blocks.values(), *program.functions.values()):
        if isinstance(node, s.String):
            node.value = decode_bytewise(encode(node.value))
        elif isinstance(node, s.Regex):
            node.pattern = decode_bytewise(encode(node.pattern))


def _compile_until_settled(
    program: Program, analysis: Analysis, settings: Settings
) -> tuple[Block, dict[str, object]]:
    own = [symbol for name, symbol in analysis.globals.items() if name not in SPECIALS]
    for symbol in own:
        if not symbol.as_array and (analysis.changes_operands or symbol.name in settings.assigned):
            symbol.kind = Kind.INPUT
    passes = 0
    while True:
        context = Context(analysis, RULES, settings.regex_flags)
        module = _Module(context).build(program)
        if not context.widened:
            return module, context.constants
        passes += 1
        if passes == PATIENT_PASSES:
            routines = analysis.routines.values()
            for symbol in own + [
                it for routine in routines for it in (routine.result, *routine.parameters.values())
            ]:
                symbol.loosen()


class _Module:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._analysis = context.analysis
        self._ranges: list[str] = []

    def build(self, program: Program) -> Block:
        analysis = self._analysis
        module = [self._block(name, body) for name, body in program.blocks.items() if name != "END"]
        module.append(self._rules(program.rules))
        module += [self._function(routine) for routine in analysis.routines.values()]
        if "END" in program.blocks:
            module.append(self._block("END", program.blocks["END"]))
        module += self._comparators()
        module += [py.assign(name, py.constant(False)) for name in self._ranges]
        own = [symbol for name, symbol in analysis.globals.items() if name not in SPECIALS]
        return module + [py.assign(symbol.identifier, initial_value(symbol)) for symbol in own]

    def _define(self, name: str, parameters: list[str], body: Block, waits: bool = True) -> ast.stmt:
        shared = [symbol.identifier for symbol in self._analysis.globals.values()]
        header: Block = [ast.Global([*shared, *self._ranges, LINE, FIELDS, "assigned"])]
        if waits:
            header.append(py.pause_if(py.constant(False)))
        return py.function(name, parameters, header + body)

    def _block(self, name: str, nodes: list[s.Node]) -> ast.stmt:
        body = Statements(self._context, name).block(nodes)
        if name.startswith("END") and self._analysis.uses_fields and not self._analysis.splits_early:
            body.insert(0, py.do(py.call("resplit")))
        return self._define(name, [], body)

    def _function(self, routine: Routine) -> ast.stmt:
        context = self._context
        context.routine = routine
        body = Statements(context, "function").block([*routine.definition.body, s.Jump("return")])
        context.routine = None
        parameters = [symbol.identifier for symbol in routine.parameters.values()]
        if routine.recursive:
            parameters.insert(0, DEPTH)
            body.insert(0, py.pause_if(py.call("next", py.name("beat"))))
        return self._define("f_" + routine.definition.name, parameters, body, routine.waits)

    def _comparators(self) -> Block:
        """A way in, with values of any kind, to each function that a string may name as a sort order."""
        context, names = self._context, ["key1", "value1", "key2", "value2"]
        block = [py.assign("comparators", ast.Dict([], []))]
        for name, routine in self._analysis.routines.items():
            if name in self._analysis.strings and len(routine.parameters) >= 2:
                context.loosen(routine.result)
                pairs = zip(routine.parameters.values(), names, strict=False)
                arguments = [
                    context.stored_in(symbol, Typed(py.name(it), Kind.ANY)).node for symbol, it in pairs
                ]
                block.append(
                    py.function("comparator", names, [ast.Return(invoke(context, routine, arguments))])
                )
                block.append(
                    py.assign(py.item(py.name("comparators"), py.constant(name)), py.name("comparator"))
                )
        return block

    def _split(self) -> Block:
        line, limit = py.name(LINE), py.constant(self._analysis.last_field)
        quickly = py.method(line, "split", py.name("separator"), limit)
        can_be_quick = py.all_of(py.name("quick"), line)
        return [py.assign(FIELDS, py.choose(can_be_quick, quickly, py.call("split", line)))]

    def _rules(self, rules: list[s.Rule]) -> ast.stmt:
        context, analysis = self._context, self._analysis
        counters = [s.Postfix("+", s.Variable(name)) for name in ("NR", "FNR") if context.mentions(name)]
        body = Statements(context, "rules").block([s.Evaluate(counter) for counter in counters])
        if analysis.changes_record:
            body.append(py.assign("assigned", ast.Dict([], [])))
        if context.mentions("RT"):
            body.append(py.assign("v_RT", py.call("terminator")))
        is_split = context.in_columns = bool(analysis.columns)
        for rule in rules:
            context.line = rule.line
            always = analysis.needs_fields(rule.patterns or rule.action) or analysis.splits_early
            if always and analysis.uses_fields and not is_split:
                body += self._split()
                is_split = True
            action = self._split() if not is_split and analysis.needs_fields(rule.action) else []
            for statement in self._rule(rule, action):
                statement.lineno = getattr(statement, "lineno", rule.line)
                body.append(statement)
        if not rules and analysis.splits_early:
            body += self._split()
        handler = ast.ExceptHandler(py.name("Next"), None, [ast.Pass()])
        guarded = ast.Try(body or [ast.Pass()], [handler], [], [])
        context.in_columns = False
        record: ast.expr = py.name(LINE)
        if wanted := [column(number) for number in analysis.columns]:
            record = py.group(record, py.group(*wanted) if len(wanted) > 1 else wanted[0])
        return self._define("rules", ["records"], [py.for_each(record, py.name("records"), [guarded])])

    def _rule(self, rule: s.Rule, action: Block) -> Block:
        tests = [condition(self._context, pattern) for pattern in rule.patterns]
        action += Statements(self._context, "rules").block(rule.action)
        if len(tests) < 2:
            return [py.when(tests[0], action)] if tests else action
        inside = f"range{len(self._ranges)}"
        self._ranges.append(inside)
        return [
            py.when(py.any_of(py.name(inside), tests[0]), [py.assign(inside, py.negation(tests[1])), *action])
        ]
