"""64-bit integers as Bash reads and computes them."""

import re
import string

from userland.shell.errors import ShellError

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase + "@_"
_match_decimal = re.compile(r"\s*([-+]?)0*([0-9]{1,19})[ \t]*").fullmatch


class ExpressionError(ShellError):
    """Arithmetic that cannot be evaluated."""

    def __init__(self, expression: str, problem: str, token: str = "") -> None:
        culprit = f' (error token is "{token[:200]}")' if token else ""
        super().__init__(f"{expression.lstrip()[:200]}: {problem}{culprit}")


def wrap(number: int) -> int:
    return (number + 0x8000000000000000 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000


def decimal(text: str) -> int | None:
    """Reads a number as builtins do: decimal only, with optional sign and blanks, and within 64 bits."""
    if text.isdigit() and text.isascii() and len(text) < 19:
        return int(text)
    match = _match_decimal(text)
    number = int(match[1] + match[2]) if match else None
    return number if number is not None and number == wrap(number) else None


def literal(token: str, expression: str) -> int:
    """Reads `10`, `010`, `0x10` or `base#digits`."""
    if token.isdigit() and len(token) < 19 and token[0] != "0":
        return int(token)
    base, digits = 10, token
    if token[:2] in ("0x", "0X"):
        base, digits = 16, token[2:]
    elif token[0] == "0":
        base = 8
    elif "#" in token:
        written, digits = token.split("#", 1)
        base = decimal(written) or 0
        if not 2 <= base <= 64:
            raise ExpressionError(expression, "invalid arithmetic base", token)
        if not digits:
            raise ExpressionError(expression, "invalid integer constant", token)
    number = 0
    for char in digits if base > 36 else digits.lower():
        digit = _DIGITS.find(char)
        if not 0 <= digit < base:
            raise ExpressionError(
                expression, "value too great for base" if digit > 0 else "invalid number", token
            )
        number = wrap(number * base + digit)
    return number


def divide(left: int, right: int, expression: str) -> int:
    if not right:
        raise ExpressionError(expression, "division by 0", "0")
    quotient = abs(left) // abs(right)
    return wrap(quotient if (left < 0) == (right < 0) else -quotient)


def remainder(left: int, right: int, expression: str) -> int:
    return wrap(left - divide(left, right, expression) * right)


def power(base: int, exponent: int, expression: str) -> int:
    if exponent < 0:
        raise ExpressionError(expression, "exponent less than 0", str(-exponent))
    return wrap(pow(base, exponent, 1 << 64))
