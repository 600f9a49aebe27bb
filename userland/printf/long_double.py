"""The 64-bit significand of x86's long double, in which Bash and coreutils read and print floats."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from userland.printf.conversions import Spec

_BITS = 64
_MAX_EXPONENT = 16384
_NUMBER = re.compile(
    r"""[ \t-\r]*(?P<sign>[-+]?)(?:
        0x(?P<hex>[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(?:p(?P<power>[-+]?[0-9]{1,9}))?
      | (?P<decimal>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,9})?)
      | (?P<special>inf(?:inity)?|nan))""",
    re.VERBOSE | re.IGNORECASE,
)


def parse_long_double(text: str) -> tuple[float | Fraction, int]:
    """C's strtold: the value, and how many characters it took. Zeros, infinities and NaN are floats."""
    match = _NUMBER.match(text)
    if not match:
        return 0.0, 0
    value: float | Fraction
    if match["special"]:
        value = float(match["special"])
    elif match["hex"]:
        whole, _, fraction = match["hex"].partition(".")
        power = int(match["power"] or 0) - 4 * len(fraction)
        power = max(-2 * _MAX_EXPONENT, min(power, 2 * _MAX_EXPONENT))
        value = to_long_double(int(whole + fraction, 16) * Fraction(2) ** power)
    else:
        number = Decimal(match["decimal"])
        value = float(number) if abs(number.adjusted()) > 5000 else to_long_double(Fraction(number))
    return -value if match["sign"] == "-" else value, match.end()


def to_long_double(value: Fraction) -> float | Fraction:
    """Round to the nearest long double."""
    if not value:
        return 0.0
    exponent = _binary_exponent(abs(value))
    if exponent >= _MAX_EXPONENT:
        return math.inf if value > 0 else -math.inf
    unit = Fraction(2) ** (max(exponent, 2 - _MAX_EXPONENT) + 1 - _BITS)
    return round(value / unit) * unit or 0.0


def _binary_exponent(value: Fraction) -> int:
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return exponent if value >= Fraction(2) ** exponent else exponent - 1


def exact_digits(spec: Spec, magnitude: float | Fraction) -> str:
    """The text of a finite, unsigned value, in lower case and without padding or `0x`."""
    conversion, keep_point = spec.conversion.lower(), "#" in spec.flags
    if conversion == "a":
        leading_bits = 4 if isinstance(magnitude, Fraction) else 1
        return _hexadecimal(Fraction(magnitude), leading_bits, spec.precision, keep_point)
    value = Fraction(magnitude)
    twos = value.denominator.bit_length() - 1
    number = Decimal((0, Decimal(value.numerator * 5**twos).as_tuple().digits, -twos))
    precision = 6 if spec.precision < 0 else spec.precision
    trim = conversion == "g" and not keep_point
    if conversion == "g":
        precision = max(precision, 1) - 1
        exponent = int(f"{number:.{precision}e}".partition("e")[2])
        conversion, precision = (
            ("f", precision - exponent) if -4 <= exponent <= precision else ("e", precision)
        )
    digits, _, power = format(number, f".{precision}{conversion}").partition("e")
    if trim and "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    elif keep_point and "." not in digits:
        digits += "."
    return f"{digits}e{int(power):+03d}" if power else digits


def _hexadecimal(value: Fraction, leading_bits: int, precision: int, keep_point: bool) -> str:
    exponent = _binary_exponent(value) + 1 - leading_bits if value else 0
    places = 16 if precision < 0 else min(precision, 16)
    scaled = round(value / Fraction(2) ** exponent * 16**places)
    if scaled >= 16 ** (places + 1):
        scaled, exponent = scaled >> 4, exponent + 4
    digits = f"{scaled:0{places + 1}x}"
    fraction = digits[1:].rstrip("0").ljust(precision, "0")
    return f"{digits[0]}{'.' if fraction or keep_point else ''}{fraction}p{exponent:+d}"
