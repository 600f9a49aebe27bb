"""C's mathematical functions, which answer with NaN or an infinity where Python raises."""

import math
import sys
from collections.abc import Callable

from userland.commands.languages.floats import logarithm, power, total
from userland.commands.languages.jq.library.native import NativeLike
from userland.commands.languages.jq.values import NUMERIC, Value, double, number
from userland.commands.languages.jq.writer import type_error

BESSEL_LIMIT = 100_000


def _doubles(values: tuple[Value, ...]) -> list[float]:
    for value in values:
        if type(value) not in NUMERIC:
            raise type_error(value, "number required")
    return [double(value) for value in values]


def _of_input(function: Callable[[float], float]) -> Callable[[Value], Value]:
    safe = total(function)
    return lambda value: number(safe(*_doubles((value,))))


def _of_arguments(function: Callable[..., float]) -> Callable[..., Value]:
    safe = total(function)
    return lambda value, *arguments: number(safe(*_doubles(arguments)))


def _pair(function: Callable[[float], tuple[float, float]]) -> Callable[[Value], Value]:
    return lambda value: [number(float(part)) for part in function(*_doubles((value,)))]


def _rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def _round_half_away(x: float) -> int:
    return math.trunc(x) + (math.trunc(math.copysign(1, x)) if abs(x - math.trunc(x)) >= 0.5 else 0)


def _lgamma(x: float) -> float:
    return math.inf if x <= 0 and x % 1 == 0 else math.lgamma(x)


def _scale(x: float, exponent: float) -> float:
    return math.ldexp(x, int(max(-5000, min(exponent, 5000))))


def _fused(x: float, y: float, z: float) -> float:
    from fractions import Fraction

    return float(Fraction(x) * Fraction(y) + Fraction(z)) if math.isfinite(x * y + z) else x * y + z


def _bessel(order: float, x: float) -> float:
    """By Bessel's integral, on which the midpoint rule converges geometrically."""
    n = int(order)
    steps = int(abs(x)) + abs(n) + 32
    if steps > BESSEL_LIMIT:
        return math.sqrt(2 / math.pi / abs(x)) * math.cos(x - (n / 2 + 0.25) * math.pi)
    angles = (math.pi * (step + 0.5) / steps for step in range(steps))
    return (
        math.fsum(math.cos(n * angle - x * math.sin(angle)) for angle in angles) / steps
        if x
        else float(not n)
    )


def _classify(test: Callable[[float], bool]) -> Callable[[Value], bool]:
    return lambda value: type(value) in NUMERIC and test(double(value))


_SAME_IN_PYTHON = (
    "acos acosh asin asinh atan cbrt cos cosh erf erfc exp exp2 expm1 fabs sin sinh sqrt tan tanh"
)
_UNARY: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in _SAME_IN_PYTHON.split()},
    **{name: logarithm(getattr(math, name)) for name in ("log", "log2", "log10")},
    **{name: _rounding(getattr(math, name)) for name in ("floor", "ceil", "trunc")},
    **dict.fromkeys(("rint", "nearbyint"), _rounding(round)),
    **dict.fromkeys(("gamma", "lgamma"), _lgamma),
    "round": _rounding(_round_half_away),
    "atanh": lambda x: x * math.inf if abs(x) == 1 else math.atanh(x),
    "log1p": lambda x: -math.inf if x == -1 else math.log1p(x),
    "logb": lambda x: (math.frexp(x)[1] - 1.0 if math.isfinite(x) else abs(x)) if x else -math.inf,
    "exp10": lambda x: power(10.0, x),
    "tgamma": lambda x: math.gamma(x) if x else math.inf,
    "significand": lambda x: math.frexp(x)[0] * 2,
    "j0": lambda x: _bessel(0, x),
    "j1": lambda x: _bessel(1, x),
}
_BINARY: dict[str, Callable[[float, float], float]] = {
    **{
        name: getattr(math, name) for name in ("atan2", "copysign", "fmod", "hypot", "nextafter", "remainder")
    },
    **dict.fromkeys(("ldexp", "scalb", "scalbln"), _scale),
    "pow": power,
    "drem": math.remainder,
    "nexttoward": math.nextafter,
    "fdim": lambda x, y: 0.0 if x <= y else x - y,
    "fmax": lambda x, y: y if math.isnan(x) else max(x, y),
    "fmin": lambda x, y: y if math.isnan(x) else min(x, y),
    "jn": _bessel,
}

FUNCTIONS: dict[str, NativeLike] = {
    **{f"{name}/0": _of_input(function) for name, function in _UNARY.items()},
    **{f"{name}/2": _of_arguments(function) for name, function in _BINARY.items()},
    "fma/3": _of_arguments(_fused),
    "frexp/0": _pair(math.frexp),
    "modf/0": _pair(math.modf),
    "lgamma_r/0": _pair(lambda x: (total(_lgamma)(x), -1 if x < 0 and x % 2 > 1 else 1)),
    "infinite/0": lambda value: number(math.inf),
    "nan/0": lambda value: number(math.nan),
    "isinfinite/0": _classify(math.isinf),
    "isfinite/0": _classify(lambda x: not math.isinf(x)),
    "isnan/0": _classify(math.isnan),
    "isnormal/0": _classify(lambda x: sys.float_info.min <= abs(x) < math.inf),
}
