"""factor: prime factors, by trial division and then Pollard's rho."""

import re
from collections import Counter
from itertools import count
from math import gcd, isqrt

from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.options import Arguments, Option
from userland.printf.quoting import locale_quote
from userland.streams import Reader

_MAX_DIGITS = 300
_SMALL_PRIMES = tuple(n for n in range(2, 1000) if all(n % d for d in range(2, isqrt(n) + 1)))
# These witnesses decide primality exactly below 3.3e24.
_WITNESSES = _SMALL_PRIMES[:13]
_STEPS_PER_GCD = 64


@Command(
    "factor",
    "Print the prime factors of each NUMBER, or of those on standard input.",
    usage="[OPTION]... [NUMBER]...",
    options=[Option("-h, --exponents", "print a repeated factor as p^e")],
    differences=[f"Numbers have at most {_MAX_DIGITS} digits. Factors above 3.3e24 are probable primes."],
)
async def factor(task: Task, args: Arguments) -> int:
    if args.operands:
        return await _print_factors(task, args.operands, "exponents" in args)
    status = 0
    async for block in Reader(task, task.file(0)).lines():
        status |= await _print_factors(task, decode(block).split(), "exponents" in args)
    return status


async def _print_factors(task: Task, words: list[str], exponents: bool) -> int:
    status, lines = 0, []
    for word in words:
        valid = re.fullmatch(r" *\+?[0-9]+", word)
        if not valid or len(word) > _MAX_DIGITS:
            problem = "is too large" if valid else "is not a valid positive integer"
            await task.warn(f"factor: {locale_quote(word)} {problem}")
            status = 1
            continue
        factors = list(map(str, await _factors(task, int(word))))
        if exponents:
            factors = [
                f"{prime}^{power}" if power > 1 else prime for prime, power in Counter(factors).items()
            ]
        lines.append(" ".join([f"{int(word)}:", *factors]) + "\n")
        if task.due():
            await task.write(encode("".join(lines)))
            lines.clear()
    await task.write(encode("".join(lines)))
    return status


async def _factors(task: Task, number: int) -> list[int]:
    primes = []
    for prime in _SMALL_PRIMES:
        if prime * prime > number:
            break
        while not number % prime:
            primes.append(prime)
            number //= prime
    pending = [number] if number > 1 else []
    while pending:
        number = pending.pop()
        if number < _SMALL_PRIMES[-1] ** 2 or _is_prime(number):
            primes.append(number)
        else:
            divisor = await _find_divisor(task, number)
            pending += divisor, number // divisor
    return sorted(primes)


def _is_prime(number: int) -> bool:
    """Miller and Rabin's test, for a number with no small factor."""
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    for witness in _WITNESSES:
        power = pow(witness, number >> twos, number)
        if power != 1:
            for _ in range(twos):
                if power == number - 1:
                    break
                power = power * power % number
            else:
                return False
    return True


async def _find_divisor(task: Task, number: int) -> int:
    if isqrt(number) ** 2 == number:
        return isqrt(number)
    for increment in count(1):
        slow = fast = 2
        divisor = 1
        # A batch can step over both factors of a small number at once; the next try then goes singly.
        steps = range(_STEPS_PER_GCD if increment == 1 or number >> 40 else 1)
        while divisor == 1:
            product = 1
            for _ in steps:
                slow = (slow * slow + increment) % number
                fast = ((fast * fast + increment) ** 2 + increment) % number
                product = product * (slow - fast) % number
            divisor = gcd(product, number)
            if task.due():
                await task.pause()
        if divisor != number:
            break
    return divisor
