"""The functions of `bc -l`. Each works with guard digits and cuts its result to the caller's scale."""

from functools import cache

from userland.commands.languages.bc.machine import Function
from userland.commands.languages.bc.parser import Parser

_SOURCE = """
/* Halve the argument until Taylor's series is quick, then square the sum as often. */
define e(x) {
    auto wanted, negative, halvings, sum, term, k
    wanted = scale
    if (x < 0) { negative = 1; x = -x }
    if (negative && x > 2.31 * (wanted + 1)) return 0 / 1
    scale = wanted + 25 + 0.44 * x
    for (; x > 0.5; halvings++) x /= 2
    sum = term = 1
    for (k = 1; term; k++) { term = term * x / k; sum += term }
    while (halvings--) sum *= sum
    if (negative) sum = 1 / sum
    scale = wanted
    return sum / 1
}

/* Take square roots until the argument is near 1, then sum the series of 2 artanh((x-1)/(x+1)). */
define l(x) {
    auto wanted, factor, square, sum, k
    wanted = scale
    if (x <= 0) return (1 - 10 ^ wanted) / 1
    scale = wanted + 25 + scale(x)
    for (factor = 2; x > 1.2 || x < 0.8; factor *= 2) x = sqrt(x)
    x = (x - 1) / (x + 1)
    square = x * x
    for (k = 1; x; k += 2) { sum += x / k; x *= square }
    scale = wanted
    return factor * sum / 1
}

/* Halve the angle until Gregory's series is quick. */
define a(x) {
    auto wanted, factor, square, sum, k
    wanted = scale
    scale = wanted + 20
    x /= 1
    for (factor = 1; x > 0.1 || x < -0.1; factor *= 2) x /= 1 + sqrt(1 + x * x)
    square = -x * x
    for (k = 1; x; k += 2) { sum += x / k; x *= square }
    scale = wanted
    return factor * sum / 1
}

/* Take off half turns, then sum Taylor's series. Few guard digits give the same last digit as GNU bc. */
define s(x) {
    auto wanted, eighth, half_turns, square, sum, k
    if (x < 0) return -s(-x)
    wanted = scale
    scale = 1.1 * wanted + 2
    eighth = a(1)
    scale = 0
    half_turns = (x / eighth + 2) / 4
    x = (x - 4 * half_turns * eighth) * (1 - 2 * (half_turns % 2))
    scale = wanted + 2
    square = -x * x
    for (k = 2; x; k += 2) { sum += x; x *= square / (k * (k + 1)) }
    scale = wanted
    return sum / 1
}

define c(x) {
    auto wanted
    wanted = scale
    scale *= 1.2
    x = s(x + 2 * a(1))
    scale = wanted
    return x / 1
}

define j(n, x) {
    auto wanted, term, sum, k
    wanted = scale
    scale = 0
    n /= 1
    if (n < 0) { n = -n; x = -x }
    scale = wanted + 20 + sqrt(x * x)
    term = 1
    for (k = 1; k <= n; k++) term = term * x / (2 * k)
    for (k = 1; term; k++) { sum += term; term = -term * x * x / (4 * k * (k + n)) }
    scale = wanted
    return sum / 1
}
"""


@cache
def math_library() -> dict[str, Function]:
    functions: dict[str, Function] = {}
    parser = Parser(_SOURCE, functions, decimal=True)
    while parser.position < len(_SOURCE):
        if isinstance(function := parser.line(), Function):
            functions[function.name] = function
    return functions
