"""Writes the code for the commands that set variables: assignments, `local` and `read`."""

import ast

from userland.shell.execution import assigning, reading
from userland.shell.execution.assignments import CompiledAssignment
from userland.shell.execution.simple import SimpleCommand
from userland.shell.expansion.arithmetic import key_code
from userland.shell.expansion.code import Piece, waits
from userland.shell.expansion.lines import DEFAULT_IFS
from userland.shell.expansion.word import fields_piece
from userland.shell.hot.guards import GuardWriter
from userland.shell.limits import MAX_STRING_LENGTH
from userland.shell.syntax import tree
from userland.shell.templates import expression
from userland.shell.variables.values import INDEXED

# With the only reference in a local, Python extends the string in place.
_APPEND = """
if type(WHOLE := values.get(NAME)) is str and len(WHOLE) + len(MORE) <= LIMIT:
    values[NAME] = ""
    WHOLE += MORE
    values[NAME] = WHOLE
else:
    sh.assign(NAME, MORE, True)
"""


class AssignmentWriter(GuardWriter):
    def assignment(self, command: SimpleCommand) -> bool:
        first, *others = command.assignments
        if others or (first.node.items is not None and not first.node.append):
            return False
        if waits(first.perform):
            return self._substituted(command, first)
        with self.nested() as usual:
            unusual = self._store(first)
            self.succeed("")
        return self.guarded(command.node, command.tested, usual, unusual)

    def _store(self, assignment: CompiledAssignment) -> ast.expr | None:
        """Gives the test for when the code will not do."""
        target, name = assignment.node, assignment.node.name
        if (
            target.items
            and target.append
            and target.subscript is None
            and (items := _plain_items(target.items))
        ):
            texts = [self.temporary(self.text(piece)) for piece in items]
            self.emit("sh.writable_array(NAME).extend((TEXTS,))", NAME=name, TEXTS=texts)
            test = "sh.flags.get(NAME) != INDEXED or values.get('IFS') != IFS"
            return expression(test, NAME=name, INDEXED=INDEXED, IFS=DEFAULT_IFS)
        if target.items is not None or target.subscript in ("", "@", "*"):
            self.call(assignment.perform)
            return None
        if target.subscript is not None:
            text, key = self.text(assignment.value), self.call(key_code(name, target.subscript))
            self.emit(
                "sh.assign_element(NAME, KEY, TEXT, APPEND)",
                NAME=name,
                KEY=key,
                TEXT=text,
                APPEND=target.append,
            )
            return None
        if target.append:
            more = self.temporary(self.text(assignment.value))
            self.emit(_APPEND, NAME=name, WHOLE=self.temporary(), MORE=more, LIMIT=MAX_STRING_LENGTH)
        else:
            self.emit("values[NAME] = VALUE", NAME=name, VALUE=self.value(assignment.value))
        return expression("NAME in sh.guarded", NAME=name)

    def _substituted(self, command: SimpleCommand, assignment: CompiledAssignment) -> bool:
        """`name=$(...)`."""
        name = assignment.node.name
        if command.tested or assignment.head != name + "=" or assignment.node.items is not None:
            return False
        with self.nested() as usual:
            self.emit("sh.substitution_status = 0")
            self.emit("sh.assign(NAME, VALUE)", NAME=name, VALUE=self.text(assignment.value))
            self.emit("status, sh.last_argument = sh.substitution_status, ''")
            self.conclude(False)
        return self.guarded(command.node, False, usual)

    def locals(self, node: tree.Simple, tested: bool) -> bool:
        pieces = assigning.plain_locals(node)
        substitutes = any(piece and waits(piece.code) for piece in pieces.values())
        if not pieces or (substitutes and tested):
            return False
        scope = self.temporary()
        with self.nested() as usual:
            values = [self.value(piece) if piece else None for piece in pieces.values()]
            for name, value in zip(pieces, values, strict=True):
                self.emit("SCOPE[NAME] = values.pop(NAME, None), None", SCOPE=scope, NAME=name)
                if value:
                    self.emit("values[NAME] = VALUE", NAME=name, VALUE=value)
            self.emit("status = sh.status = sh.statuses = 0")
        taken = [expression("NAME in SCOPE", NAME=name, SCOPE=scope) for name in pieces]
        return self.guarded(
            node,
            tested,
            usual,
            expression("sh.traps") if substitutes else None,
            expression("not 0 <= sh.function_scope == len(sh.scopes) - 1"),
            expression("(SCOPE := sh.scopes[-1]) and (TAKEN or False)", SCOPE=scope, TAKEN=taken),
            *[expression("NAME in sh.guarded", NAME=name) for name in pieces],
        )

    def read(self, command: SimpleCommand) -> bool:
        plain = reading.plain_read(command)
        if plain is None or plain.array:
            return False
        fields = self.temporary()
        with self.nested() as usual:
            for name, index in plain.places:
                self.emit("values[NAME] = FIELDS[INDEX]", NAME=name, FIELDS=fields, INDEX=index)
            self.succeed(plain.last_word)
        return self.guarded(
            command.node,
            command.tested,
            usual,
            *[expression("NAME in sh.guarded", NAME=name) for name, _ in plain.places],
            expression("(FIELDS := READ(sh)) is None", FIELDS=fields, READ=self.shared(plain.fields)),
        )


def _plain_items(items: list[str]) -> list[Piece]:
    """Returns the pieces of an array literal, if each gives exactly one field under the default IFS."""
    pieces = [fields_piece(item) for item in items if item[0] != "["]
    pieces = [piece.unsplit if piece.unsplit and piece.unsplit.number else piece for piece in pieces]
    return pieces if len(pieces) == len(items) and all(piece.scalar for piece in pieces) else []
