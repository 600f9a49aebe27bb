"""Compiles statements."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from userland.commands.languages import python as py
from userland.commands.languages.awk import syntax as s
from userland.commands.languages.awk.analysis import SPECIALS, changed_place, has_effects
from userland.commands.languages.awk.builtins import matches, sprintf
from userland.commands.languages.awk.context import Context
from userland.commands.languages.awk.expressions import assignment_parts, comparison, condition
from userland.commands.languages.awk.kinds import Kind, Typed
from userland.commands.languages.awk.places import FIELDS, array, place, subscript
from userland.commands.languages.awk.syntax import Node

Block = list[ast.stmt]
CHAINED_BRANCHES = 16
"""A longer `else if` chain is cut into several, since Python nests each branch inside the last."""


@dataclass(slots=True)
class _Enclosing:
    """A loop or a switch that `break` leaves."""

    again: Callable[[], Block] | None
    """What `continue` compiles to, or None where there is no loop to go on with."""


class Statements:
    def __init__(self, context: Context, section: str) -> None:
        """`section` is the name of a block such as BEGIN, "rules" or "function"."""
        self._context = context
        self._section = section
        self._enclosing: list[_Enclosing] = []

    def block(self, nodes: list[Node]) -> Block:
        context, block = self._context, []
        context.descend()
        for node in nodes:
            line = context.line = node.line or context.line
            for statement in self._statement(node):
                statement.lineno = getattr(statement, "lineno", line)
                block.append(statement)
        context.depth -= 1
        return block

    def _statement(self, node: Node) -> Block:
        match node:
            case s.Evaluate():
                return self._evaluate(node.expression)
            case s.Print():
                return self._print(node)
            case s.If():
                return self._if(node)
            case s.Loop():
                return self._field_loop(node) or self._loop(node)
            case s.ForIn():
                return self._for_in(node)
            case s.Switch():
                return self._switch(node)
            case s.Delete(s.Element() as element):
                _, container, key = subscript(self._context, element)
                return [py.do(py.method(container, "pop", key, py.constant(None)))]
            case s.Delete():
                return [py.do(py.method(array(self._context, node.target)[1], "clear"))]
        assert isinstance(node, s.Jump)
        return self._jump(node)

    def _evaluate(self, node: Node) -> Block:
        if isinstance(node, s.Postfix):
            node = s.Assign(node.operator, node.target, s.Number(1.0))
        if not isinstance(node, s.Assign):
            return [py.do(self._context.compile(node).node)]
        if appending := self._append(node):
            return appending
        target, value = assignment_parts(self._context, node)
        return [*map(_as_statement, target.setup), target.statement(value)]

    def _append(self, node: s.Assign) -> Block | None:
        """`s = s more`. Python extends a string in place only if a local variable is all that holds it."""
        context, target = self._context, node.target
        if node.operator or not isinstance(node.value, s.Chain) or node.value.operator:
            return None
        head, *rest = node.value.operands
        if not isinstance(target, s.Variable) or not isinstance(head, s.Variable) or head.name != target.name:
            return None
        symbol = context.symbol(target.name)
        if symbol.is_array or target.name in SPECIALS or has_effects(*rest):
            return None
        context.admit(symbol, Kind.STRING)
        more, text = context.temporary(), context.temporary()
        return [
            py.assign(more, py.joined([context.text(part) for part in rest])),
            py.assign(text, context.text(head)),
            py.assign(symbol.identifier, py.constant(None)),
            py.assign(text, py.binary(py.name(text), "+", py.name(more))),
            py.assign(symbol.identifier, py.name(text)),
        ]

    def _print(self, node: s.Print) -> Block:
        context = self._context
        if node.formatted:
            text = sprintf(context, *node.arguments).node
        else:
            parts: list[ast.expr] = []
            for argument in node.arguments:
                parts += context.compile(argument).text("output_text"), py.name("v_OFS")
            text = py.joined([*parts[:-1], py.name("v_ORS")])
        if not node.destination:
            return [py.do(py.method(py.name("output"), "append", text))]
        name, message = context.temporary(), context.temporary()
        opened = ast.YieldFrom(py.call("open_writer", py.constant(node.mode), py.name(name)))
        writer = py.any_of(py.method(py.name("writers"), "get", py.name(name)), opened)
        return [
            py.assign(name, context.text(node.destination)),
            py.assign(message, text),
            py.do(py.call(writer, py.name(message))),
        ]

    def _if(self, node: s.If) -> Block:
        context = self._context
        branches = [(condition(context, test), self.block(body)) for test, body in node.branches]
        otherwise = self.block(node.otherwise)
        if len(branches) <= CHAINED_BRANCHES:
            return _chain(branches, otherwise)
        undecided = context.temporary()
        block = [py.assign(undecided, py.constant(True))]
        for start in range(0, len(branches), CHAINED_BRANCHES):
            part = _chain(
                branches[start : start + CHAINED_BRANCHES], [py.assign(undecided, py.constant(True))]
            )
            block.append(py.when(py.name(undecided), [py.assign(undecided, py.constant(False)), *part]))
        return [*block, py.when(py.name(undecided), otherwise)]

    def _body(self, nodes: list[Node], again: Callable[[], Block] | None) -> Block:
        self._enclosing.append(_Enclosing(again))
        body = self.block(nodes)
        self._enclosing.pop()
        return body

    def _loop(self, node: s.Loop) -> Block:
        context, start = self._context, self.block(node.start)

        def test() -> Block:
            return (
                [py.when(py.negation(condition(context, node.condition)), [ast.Break()])]
                if node.condition
                else []
            )

        def step() -> Block:
            return self.block(node.step) if node.tests_first else test()

        body = [
            *(test() if node.tests_first else ()),
            *self._body(node.body, lambda: [*step(), ast.Continue()]),
        ]
        due = py.name("due")
        return [*start, py.for_each(due, py.name("beat"), [py.pause_if(due), *body, *step()])]

    def _field_loop(self, node: s.Loop) -> Block | None:
        """`for (i = 1; i <= NF; i++)` walks the list of fields, if its body changes neither that nor `i`."""
        context = self._context
        if not (counter := _field_counter(node)) or context.analysis.changes_record:
            return None
        name, first = counter
        for inner in s.walk(node.body):
            changed = changed_place(inner)
            if isinstance(inner, s.Call | s.IndirectCall) or (
                isinstance(changed, s.Variable) and changed.name == name
            ):
                return None
        symbol, fields = context.symbol(name), py.name(FIELDS)
        if symbol.is_array or name in SPECIALS:
            return None
        start, field, due = self.block(node.start), py.name(context.temporary()), py.name("due")
        context.current_fields[name] = field
        body = self._body(node.body, lambda: [ast.Continue()])
        del context.current_fields[name]
        rest = py.item(fields, ast.Slice(py.constant(int(first) - 1), None, None))
        turns = py.call("zip", py.call("count", py.constant(first)), rest, py.name("beat"))
        loop = py.for_each(py.group(py.name(symbol.identifier), field, due), turns, [py.pause_if(due), *body])
        assert isinstance(loop, ast.For)
        past_end = py.binary(py.call("len", rest), "+", py.constant(first))
        loop.orelse = [py.assign(symbol.identifier, past_end)]
        return [*start, loop]

    def _for_in(self, node: s.ForIn) -> Block:
        context = self._context
        symbol, container = array(context, node.array)
        if "sorted_in" in context.analysis.strings:
            context.loosen(symbol)
            keys: ast.expr = ast.YieldFrom(py.call("ordered_keys", container))
        else:
            keys = py.call("keys", container)
        key, due = py.name(context.temporary()), py.name("due")
        body = [
            py.pause_if(due),
            place(context, node.variable).statement(Typed(key, Kind.STRING)),
            *self._body(node.body, lambda: [ast.Continue()]),
        ]
        return [py.for_each(py.group(key, due), py.call("zip", keys, py.name("beat")), body)]

    def _switch(self, node: s.Switch) -> Block:
        """Find the first case that matches, then run it and all after it inside a loop of one turn."""
        context, subject = self._context, self._context.compile(node.subject)
        value, chosen, continuing = context.temporary(), context.temporary(), context.temporary()
        held, choices, default = Typed(py.name(value), subject.kind), [], len(node.cases)
        for number, (label, _) in enumerate(node.cases):
            if label is None:
                default = number
                continue
            is_regex = isinstance(label, s.Regex)
            test = (
                matches(context, held.text(), label)
                if is_regex
                else comparison(context, "==", held, context.compile(label))
            )
            choices.append(py.all_of(test, py.constant(number + 1)))
        outer = self._enclosing[-1].again if self._enclosing else None
        again = outer and (lambda: [py.assign(continuing, py.constant(True)), ast.Break()])
        cases = [
            py.when(py.binary(py.name(chosen), "<=", py.constant(number + 1)), self._body(body, again))
            for number, (_, body) in enumerate(node.cases)
        ]
        return [
            py.assign(value, subject.node),
            py.assign(chosen, py.any_of(py.constant(0), *choices, py.constant(default + 1))),
            py.assign(continuing, py.constant(False)),
            py.for_each(py.name("due"), py.constant((False,)), cases),
            py.when(py.name(continuing), outer() if outer else []),
        ]

    def _jump(self, node: s.Jump) -> Block:
        context, keyword = self._context, node.keyword
        if keyword == "exit":
            return [py.do(py.call("leave", *([context.number(node.value)] if node.value else [])))]
        if keyword == "return" and context.routine:
            result = context.routine.result
            value = context.stored_in(result, context.compile(node.value)).node if node.value else None
            return [ast.Return(value or result.kind.unset())]
        if keyword == "break" and self._enclosing:
            return [ast.Break()]
        if keyword == "continue" and self._enclosing and (again := self._enclosing[-1].again):
            return again()
        if keyword == "next" and self._section in ("rules", "function"):
            is_direct = self._section == "rules" and not self._enclosing
            return [ast.Continue() if is_direct else ast.Raise(py.name("Next"), None)]
        if keyword == "nextfile" and self._section in ("rules", "function", "BEGINFILE"):
            return [ast.Raise(py.name("NextFile"), None)]
        where = {
            "return": "outside a function",
            "break": "outside a loop or switch",
            "continue": "outside a loop",
        }
        raise context.error(f"error: `{keyword}' is not allowed {where.get(keyword, 'in ' + self._section)}")


def _field_counter(loop: s.Loop) -> tuple[str, float] | None:
    """The variable and its first value, if the loop counts up to NF."""
    match loop:
        case s.Loop(
            [s.Evaluate(s.Assign("", s.Variable(name), s.Number(first)))],
            s.Binary("<=", s.Variable(tested), s.Variable("NF")),
            [
                s.Evaluate(
                    s.Postfix("+", s.Variable(stepped)) | s.Assign("+", s.Variable(stepped), s.Number(1.0))
                )
            ],
        ) if name == tested == stepped and first.is_integer() and 1 <= first < 1e9:
            return name, first
    return None


def _as_statement(step: ast.expr) -> ast.stmt:
    return py.assign(step.target, step.value) if isinstance(step, ast.NamedExpr) else py.do(step)


def _chain(branches: list[tuple[ast.expr, Block]], otherwise: Block) -> Block:
    for test, body in reversed(branches):
        otherwise = [py.when(test, body, otherwise)]
    return otherwise
