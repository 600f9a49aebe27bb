"""`test` and `[`."""

from userland.shell import predicates
from userland.shell.arithmetic.numbers import decimal
from userland.shell.errors import UsageError
from userland.shell.execution.steps import Outcome
from userland.shell.limits import MAX_SYNTAX_DEPTH
from userland.shell.state import Shell
from userland.shell.syntax.conditional import BINARY_OPERATORS, UNARY_OPERATORS


def _failure(message: str) -> UsageError:
    return UsageError(message, shows_usage=False)


def bracket(sh: Shell, arguments: list[str]) -> Outcome:
    if not arguments or arguments[-1] != "]":
        raise _failure("missing `]'")
    return test(sh, arguments[:-1])


def test(sh: Shell, words: list[str]) -> Outcome:
    answer, negated = None, False
    if len(words) == 3 and words[1] in BINARY_OPERATORS:
        answer = _immediate(sh, words[1], words[0], words[2])
    elif (len(words) == 2 or (negated := len(words) == 3 and words[0] == "!")) and words[
        -2
    ] in UNARY_OPERATORS:
        operator, operand = words[-2], words[-1]
        if operator in predicates.IMMEDIATE and not (negated and operator == "-o"):
            answer = predicates.IMMEDIATE[operator](sh, operand)
        elif operator not in ("-a", "-o"):
            answer = predicates.check_file_now(sh.task, operator, operand)
    return _Evaluation(sh, words).status() if answer is None else 1 if answer == negated else 0


def _immediate(sh: Shell, operator: str, *operands: str) -> bool | None:
    """Makes one test, unless it needs the file system."""
    if operator in predicates.IMMEDIATE:
        return predicates.IMMEDIATE[operator](sh, *operands)
    if operator not in predicates.INTEGER_COMPARISONS:
        return None
    left, right = decimal(operands[0]), decimal(operands[1])
    if left is None or right is None:
        raise _failure(f"{operands[left is not None]}: integer expression expected")
    return predicates.INTEGER_COMPARISONS[operator](left, right)


class _Evaluation:
    """POSIX fixes the meaning of up to four words by their number; longer tests are parsed."""

    def __init__(self, sh: Shell, words: list[str]) -> None:
        self._sh = sh
        self._words = words
        self._index = 0

    async def status(self) -> int:
        return 0 if await self._by_count(self._words) else 1

    async def _check(self, operator: str, *operands: str) -> bool:
        answer = _immediate(self._sh, operator, *operands)
        return await predicates.check_files(self._sh.task, operator, *operands) if answer is None else answer

    async def _by_count(self, words: list[str]) -> bool:
        count = len(words)
        if count < 2:
            return any(words)
        if count == 3 and words[1] in BINARY_OPERATORS:
            return await self._check(words[1], words[0], words[2])
        if count == 3 and words[1] in ("-a", "-o"):
            return (all if words[1] == "-a" else any)(words[::2])
        if count <= 4 and words[0] == "!":
            return not await self._by_count(words[1:])
        if count == 2:
            if words[0] not in UNARY_OPERATORS:
                raise _failure(f"{words[0]}: unary operator expected")
            return await self._check(*words)
        if count <= 4 and words[0] == "(" and words[-1] == ")":
            return await self._by_count(words[1:-1])
        if count == 3:
            raise _failure(f"{words[1]}: binary operator expected")
        answer = await self._alternatives(0)
        if self._index < count:
            raise _failure("too many arguments")
        return answer

    def _take(self, word: str) -> bool:
        found = self._words[self._index : self._index + 1] == [word]
        self._index += found
        return found

    async def _alternatives(self, depth: int) -> bool:
        if depth > MAX_SYNTAX_DEPTH:
            raise _failure("parentheses are nested too deeply")
        earlier, current = False, await self._term(depth)
        while True:
            if self._take("-a"):
                current = await self._term(depth) and current
            elif self._take("-o"):
                earlier, current = earlier or current, await self._term(depth)
            else:
                return earlier or current

    async def _term(self, depth: int) -> bool:
        negated = False
        while self._take("!"):
            negated = not negated
        if self._take("("):
            answer = await self._alternatives(depth + 1)
            if not self._take(")"):
                raise _failure("`)' expected")
            return answer != negated
        words = self._words[self._index : self._index + 3]
        if not words:
            raise _failure("argument expected")
        count = (
            3 if len(words) == 3 and words[1] in BINARY_OPERATORS else 2 if words[0] in UNARY_OPERATORS else 1
        )
        self._index += len(words[:count])
        return await self._by_count(words[:count]) != negated
