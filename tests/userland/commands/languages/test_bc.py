"""bc against GNU bc."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

SCRIPTS = [
    "1+2*3; 2^10; -2^2; 2^3^2; 7/2; -7%3; 1.50+1; 1.5*1.5; .1-.1; 0-.5; 007",
    "scale=4; 1/3; 2/3*3; 10%3; 1.5^3; 2^-2; sqrt(2); sqrt(16); sqrt(1); sqrt(.0001); 0^0; 0.0^3",
    "length(123.45); length(.001); length(0); length(100); scale(1.230); scale(0.00); scale(5)",
    "a=3; a++; ++a; a--; a+=2; a; (a=1); a=3<5; a; b[2]=4; b[2]++; b[2]^=2; b[2]; b[0]; last; .+1",
    "1<2; 2<=1; 1==1.0; !0; !1<2; 2&&3; 0&&x++; 0||0; 5||x++; x; 0.0&&1; 1&&0.00",
    "obase=16; 255; -10.5; obase=2; 5.75; .1; obase=100; 12345.678; obase=17; 16; 0",
    "ibase=16; FF; A.8; ibase=A; 10; ibase=2; 101; 9; 19; .11; ibase=Z; ZZ",
    '2^300; print "a\\tb\\q\\n", 1/1, "\\n"; "raw\\n"; print 2^230, 2^230, "\\n"',
    "for (i=0; i<5; i++) { if (i==1) continue; if (i==3) break; i }; while (i--) i; for (;;) break",
    'if (1) "y" else "n"\nif (0) {\n 1\n} else {\n 2\n}\nif (1)\n3',
    "define f(n) {\n if (n<2) return 1\n return n*f(n-1)\n}\nf(25)\nlength(f(2000))",
    "define g() { return x }\ndefine f(x) { auto y; y=2; return g()+y }\nx=5; f(1); x; y",
    "define f(a[]) { a[0]=1 }\ndefine void g(*a[]) { a[0]=2 }\nf(v[]); v[0]; g(v[]); v[0]",
    "define f() { ibase=16; return 10 }\nf(); 10",
    "1 /* a\nb */ + 2 # c\n12\\\n34",
    "1; 1/0; 2\n3\nsqrt(-1)\nf(1)\na[-1]\n2^1.5\nscale=-1\nscale",
    "1 +\n2\n3 $ 4\n5",
    "1\nif (0) quit\n2",
    "1; quit",
    "if (0) halt\n1; halt; 2\n3",
]


@pytest.mark.parametrize("script", SCRIPTS)
async def test_script(same, script):
    await same("bc", stdin=script + "\n")


@pytest.mark.parametrize("scale", [0, 5, 20, 70])
async def test_math_library(same, scale):
    calls = "4*a(1); a(-30); a(.2); e(1); e(-3); e(50); e(0); l(2); l(.001); l(10^30); l(1); s(1); s(100)"
    await same("bc", "-l", stdin=f"scale={scale}; {calls}; c(2); c(0); j(2,3); j(-1,20); scale\n")


async def test_files_then_standard_input(same):
    files = {"lib": "define d(x) { return 2*x }\n1\n"}
    await same("bc", "-q", "lib", stdin="d(2^300)\n", files=files, env={"BC_LINE_LENGTH": "0"})
    await same("bc", "missing")


async def test_read_takes_a_line_of_standard_input(run):
    assert (await run("bc", "f", files={"f": "read() * read()"}, stdin="21\n-2\n5\n")).out == "-42\n5\n"


async def test_a_huge_power_is_refused(run):
    result = await run("bc", stdin="9^9^9\n1.5^10^9\n1\n")
    assert result.out == "1\n"
    assert result.err.count("at most 1000000 digits") == 2


_NUMBERS = st.from_regex(r"-?[0-9]{0,12}\.?[0-9]{1,6}", fullmatch=True)


@given(_NUMBERS, _NUMBERS, st.integers(0, 12), st.integers(-4, 6))
async def test_arithmetic_keeps_the_same_digits(same, a, b, scale, n):
    await same("bc", stdin=f"scale={scale};a={a};b={b};a+b;a-b;a*b;a^{n};sqrt(a*a);a/b;a%b;obase=7;a\n")
