"""bc's arithmetic. A number is a Decimal whose exponent is minus its scale."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_DOWN, Context, Decimal, InvalidOperation, Overflow, Rounded
from functools import lru_cache

MAX_DIGITS = 1_000_000
MAX_CONVERTED_DIGITS = 20_000
"""For a base other than ten, where conversion takes quadratic time."""

ZERO, ONE = Decimal(0), Decimal(1)
EXACT = Context(MAX_DIGITS, ROUND_DOWN, MIN_EMIN, MAX_EMAX, traps=[Rounded, InvalidOperation, Overflow])
_CUTTING = Context(MAX_DIGITS, ROUND_DOWN, MIN_EMIN, MAX_EMAX, traps=[InvalidOperation, Overflow])
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class RunError(Exception):
    """Abandons the current line."""


def scale_of(number: Decimal) -> int:
    return -EXACT.multiply(number, ZERO).adjusted()


def length_of(number: Decimal) -> int:
    return max(1, scale_of(number) + (max(0, number.adjusted() + 1) if number else 0))


def rescaled(number: Decimal, scale: int) -> Decimal:
    return _CUTTING.quantize(number, EXACT.scaleb(ONE, -scale))


def small_integer(number: Decimal) -> int:
    """The whole part, clamped well outside the range of any index, base or scale."""
    return int(number) if number.adjusted() < 18 else -(10**18) if number < 0 else 10**18


def multiply(left: Decimal, right: Decimal, scale: int) -> Decimal:
    product = EXACT.multiply(left, right)
    if (exact := scale_of(product)) <= scale:
        return product
    return rescaled(product, min(exact, max(scale, scale_of(left), scale_of(right))))


def divide(left: Decimal, right: Decimal, scale: int) -> Decimal:
    if not right:
        raise RunError("Divide by zero")
    return EXACT.scaleb(EXACT.divide_int(EXACT.scaleb(left, scale), right), -scale)


def remainder(left: Decimal, right: Decimal, scale: int) -> Decimal:
    if not right:
        raise RunError("Modulo by zero")
    return EXACT.subtract(left, EXACT.multiply(divide(left, right, scale), right))


def power(base: Decimal, exponent: int, scale: int) -> Decimal:
    if not exponent:
        return ONE
    if abs(exponent) >= 10**18:
        raise RunError("exponent too large in raise")
    if scale_of(base) * abs(exponent) > MAX_DIGITS:
        raise Overflow
    if base and base.copy_abs() != ONE and abs(exponent) > 1000:
        rough = Context(9, Emax=MAX_EMAX, traps=[Overflow]).power(base, abs(exponent))
        if rough.adjusted() > MAX_DIGITS:
            raise Overflow
    whole = EXACT.power(base, abs(exponent))
    if exponent < 0:
        return divide(ONE, whole, scale)
    return rescaled(whole, min(scale_of(base) * exponent, max(scale, scale_of(base))))


def square_root(number: Decimal, scale: int) -> Decimal:
    if number < 0:
        raise RunError("Square root of a negative number")
    if number in (ZERO, ONE):
        return ONE if number else ZERO
    scale = max(scale, scale_of(number))
    digits = scale + max(number.adjusted(), 0) // 2 + 3
    if digits * 2 > MAX_DIGITS:
        raise Overflow
    root = rescaled(Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX).sqrt(number), scale)
    # The library rounds to nearest, which may have carried into the digits that are kept.
    return EXACT.subtract(root, EXACT.scaleb(ONE, -scale)) if EXACT.multiply(root, root) > number else root


@lru_cache(maxsize=512)
def parse(text: str, base: int) -> Decimal:
    """A lone digit keeps its value in any base; in a longer number, digits are capped at the base."""
    if base == 10 and text.replace(".", "").isdigit():
        return EXACT.create_decimal(text)
    if len(text) > MAX_CONVERTED_DIGITS:
        raise RunError(f"a number of more than {MAX_CONVERTED_DIGITS} digits must be in base ten")
    whole, _, fraction = text.partition(".")
    digits = [_DIGITS.index(digit) for digit in whole.lstrip("0") + fraction]
    value = 0
    for digit in digits:
        value = value * base + (digit if len(digits) == 1 and not fraction else min(digit, base - 1))
    return divide(Decimal(value), Decimal(base ** len(fraction)), len(fraction))


def show(number: Decimal, base: int) -> str:
    if not number:
        return "0"
    sign, size = "-" * (number < 0), number.copy_abs()
    if base == 10:
        return sign + format(size, "f").removeprefix("0")
    if length_of(size) > MAX_CONVERTED_DIGITS:
        raise RunError(f"a number of more than {MAX_CONVERTED_DIGITS} digits can only be shown in base ten")
    scale, width = scale_of(size), len(str(base - 1))
    unit = 10**scale
    whole, fraction = divmod(int(EXACT.scaleb(size, scale)), unit)
    before, after, weight = [], [], 1
    while whole:
        whole, digit = divmod(whole, base)
        before.append(digit)
    while weight < unit:
        digit, fraction = divmod(fraction * base, unit)
        after.append(digit)
        weight *= base

    def spell(digits: list[int]) -> str:
        return "".join(_DIGITS[digit] if base <= 16 else f" {digit:0{width}}" for digit in digits)

    return sign + spell(before[::-1]) + ("." + spell(after).removeprefix(" ") if scale else "")
