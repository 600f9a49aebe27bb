"""awk against gawk."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

TABLE = "ann 3 1.50 x\n\nbob  10\t2e1\n cy -4 abc y z \nann 007 .5\n"

PROGRAMS = r"""
{ print NF, $1, $NF, $(NF > 1 ? NF - 1 : 0), $9 "|" }
$2 > 5; $3 < 1 { print "small", $3 }; $2 == 7 { print "seven" }
{ n[$1] += $2; c[$1]++ } END { print n["ann"], c["ann"], length(n), ("x" in n) }
NR == 2, /cy/ { print NR ": " $0 }; /ann/, /ann/ { print "one line" }
{ $2 = $2 / 3; print; print $2 * 3; $6 = "f"; print; NF = 2; print; print NF }
BEGIN { OFS = "-" } { $1 = $1; OFS = "+"; print; OFS = "-" }
{ $0 = toupper($0) " more"; print $2, NF } END { print $0, $1, NF }
{ FS = "n"; print $1 }
{ if (NR % 2) $2 = 1 / 3; $3 = $3 + $2 * 3; $9 += $2; print $3 - 1, $9 * 3; $0 = "5 6 7"; print $2 + $3 }
/bob/ { print $2 } END { print $2, NR }
{ $1 = "10"; print ($1 < 9), ($2 < 9) }
{ x = $2; y = $2 ""; print (x < 10), (y < 10), (x == y), !x, !y }
NR == 1 { max = $2 } $2 > max { max = $2 } END { print max }
BEGIN { print x + 0, x "", (x == 0), (x == ""), length(x), -x, x++, x; a[n++] = 1; for (k in a) print k }
BEGIN { print (s == 0), (s == ""); s = "a"; print (s == 0); t = u; print (t == 0), (t == ""); t = "" }
BEGIN { a[u] = "unset"; a[0] = "zero"; print a[u], a[0], length(a); u = 1 }
BEGIN { a[1] = "n"; a["1"] = "s"; a[0.1 + 0.2] = 3; print a[1], a[0.3], length(a); b[2^53] = 1; for (k in b) print k }
BEGIN { print -2^2, 2^3^2, 2^-1, 1 - -1, 7 % -3, -7 % 3, 5.5 % 2, 1e3, 0x1f, 010, 1/3, 2^53 + 1, 1e30, 100000 * 100000 }
BEGIN { x = 3; for (i = 0; i < 12; i++) x *= x; print x, -x, x - x, int(-3.7), int("4.9z"), (-8)^0.5 != 1 }
BEGIN { print 1 " " -1, 1 2 + 3, !1 + 1, 1 < 2 ? "a" "b" : "c", (1, 2) in a; x = y = 2; x ^= y += 1; print x }
BEGIN { CONVFMT = "%.2g"; OFMT = "%.3f"; x = 3.14159; a[x]; for (k in a) print k, x, x "", 17 "" }
BEGIN { printf "%5s|%-5s|%.2s|%05d|%+d|%x|%o|%e|%G|%c%c|%5.1f%%|%*d|%.3d\n", "a", "b", "xyz", 42, 1, 255, 8, 1234.5, 1e-10, 65, "hi", 2.25, 4, 7, 5 }
BEGIN { printf "%d %s %5.1f %d %c|%z\n", -log(0), log(0), log(0), "12abc", 233; printf "%2$s %1$s\n", "a", "b" }
BEGIN { s = "héllo wörld"; print length(s), substr(s, 2, 4), index(s, "w"), toupper(s), match(s, /ö+/), RLENGTH }
BEGIN { s = "hello"; print substr(s, 0, 2), substr(s, 2.7, 1.9), substr(s, 4), substr(s, 9) "|", substr(s, 2, -1) "|" }
BEGIN { print split("a:b::c", p, ":"), p[4], split("", p), length(p), split(" a  b ", p), split("a1b22c", p, /[0-9]+/, q), q[2] }
BEGIN { split("10 9", p); print (p[1] > p[2]); print split("abc", p, ""), p[2], split("a.b", p, "."), split("a|b", p, "|") }
BEGIN { s = "banana"; print gsub(/a/, "[&\\&]", s), s; t = "abc"; gsub(/x*/, "-", t); print t; u = "aXb"; sub("X", "\\\\&", u); print u }
{ n = gsub(/[0-9]+/, "<&>"); print n, $2; sub(/n/, "N", $1); print }
BEGIN { print gensub(/(a+)(b)?/, "\\2-\\1", "g", "aab a"), gensub(/o/, "0", 2, "foo boo"), gensub("x", "y", "g", "") }
BEGIN { match("k=value", /(\w+)=(\w+)(x)?/, m); print m[1], m[2], m[2, "start"], m[2, "length"], (3 in m); print match("a", /z/), RSTART, RLENGTH }
BEGIN { print match("abcd", /a|ab|abc/), RLENGTH; r = "^[0-9]+$"; print ("12" ~ r), ("x" !~ r), ("a/b" ~ /a[/]b/), ("a.b" ~ "a\\.b") }
BEGIN { IGNORECASE = 1 } /ANN/ { print } $1 == "BOB" { print index($0, "B"), gsub(/O/, "0") }
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } BEGIN { print fib(15) }
function fill(a, n,  i) { for (i = 1; i <= n; i++) a[i] = i * i } function total(a,  k, t) { for (k in a) t += a[k]; return t } BEGIN { fill(z, 4); print total(z), length(z), i "|" }
function f(x) { if (x) return "s" } function g() { } BEGIN { print f(1), f(0) "|", (f(0) == 0), (g() == "") }
function outer(  t) { inner(t); return t[1] } function inner(a) { a[1]++ } BEGIN { print outer(), outer() }
function depth(n) { return n ? depth(n - 1) + 1 : 0 } BEGIN { print depth(20000) }
function skip() { next } function second() { return $2 } NR == 1 { skip() } { print second() }
function stop(n) { if (n == 100) exit 3; stop(n + 1) } BEGIN { stop(0) } END { print "end" }
function a(x) { return "a" x } function b(x) { return x * 2 } BEGIN { f = "a"; print @f(1); f = "b"; print @f(4) }
function show(v, name,  k) { if (isarray(v)) for (k in v) show(v[k], name "." k); else print name, v } BEGIN { t[1][1] = "x"; t[1][2][1] = "y"; t[2] = 5; show(t, "t"); print length(t[1]); delete t[1][1]; print (1 in t[1]) }
BEGIN { split("pear 10 apple 9", w); n = asort(w, s); for (i = 1; i <= n; i++) print s[i]; a["b"]; a["a"]; asorti(a); print a[1], a[2] }
BEGIN { a["x"] = 3; a["y"] = 20; a["z"] = 1; PROCINFO["sorted_in"] = "@val_num_desc"; for (k in a) print k; PROCINFO["sorted_in"] = "@ind_str_desc"; for (k in a) print k }
function by(i1, v1, i2, v2) { return length(v1) - length(v2) } BEGIN { split("ccc a bb", w); asort(w, s, "by"); print s[1], s[2], s[3] }
BEGIN { for (i = 0; i < 6; i++) { switch (i) { case 0: continue; case 1: print "one"; case /2/: print "fall"; break; default: print "other"; break; case "4": print "four" } print i } }
BEGIN { do { if (++i == 2) continue; print i } while (i < 3); while (1) if (j++ > 1) break; for (;;) break; print j }
{ for (i = 2; i <= NF; ++i) { if ($i == "x") break; if ($i < 0) continue; for (j = 1; j <= NF; j++) s = s $i $j } print i, j, s }
{ for (i = 1; i <= NF; i++) print $(i++), tolower($i "ÉΣ") }
{ for (i = 1; i <= NF; i++) if ($i == "bob") next; print NR }
NR == 1 { getline; print NR, NF; getline line; print line, NR, NF } END { print getline }
BEGIN { print (getline x < "missing"), ERRNO; print "a\nb" > "f"; close("f"); while ((getline l < "f") > 0) print l; print close("f"), close("f") }
BEGIN { RS = "" } { print NR, NF, length(RT) }
BEGIN { RS = ""; FS = "b" } { print NF }
BEGIN { RS = "[0-9]+" } { print length($0), RT }
NR == 1 { RS = " " } { print NR ":" $0 }
BEGIN { FPAT = "[^,]*|\"[^\"]*\""; $0 = "a,\"b,c\",,d"; print NF, $2, $4; FIELDWIDTHS = "1 2:3 *"; $0 = "abcdefgh"; print $1, $2, $3 }
BEGIN { print patsplit("a1b22", p, /[0-9]+/, s), p[2], s[0], s[1] }
BEGIN { print and(12, 10), or(1, 2, 4), xor(5, 1), lshift(1, 40), rshift(256, 4), compl(5), strtonum("0x10"), strtonum("010") }
BEGIN { print strftime("%F %T %j", 86400 * 45, 1), mktime("2024 02 30 12 0 0"), mktime("junk") }
{ print typeof($1), typeof($2), typeof(1), typeof("a"), typeof(@/x/), typeof(never) }
BEGIN { a[1, 2] = 3; for (k in a) { split(k, p, SUBSEP); print p[2] } delete a[1, 2]; print length(a); a[1]; delete a; print length(a) }
{ s = s $1 ","; all = all NR } END { print s, all, (all < 2) }
BEGIN { print "out"; print "err" > "/dev/stderr"; exit 4 } END { print "end"; exit }
BEGIN { print "before"; x = 0; print 1 / x }
BEGIN { a[1]; print "before"; print a }
BEGIN { print "before"; missing() }
BEGIN { printf "%s %s\n", "one" }
{ print $(-1) }
BEGIN { print 1 +* 2 }
BEGIN { print "open }
/(/
BEGIN { break }
BEGIN { substr("a") }
""".strip().split("\n")  # noqa: E501

WITH_COMMANDS = r"""
BEGIN { print "head" } { print $1 | "sort -r" } END { print "tail" }
{ print $2 | "sort -n" } END { print close("sort -n"); print "after" }
BEGIN { while (("echo a; echo b; exit 3" | getline w) > 0) print w; print close("echo a; echo b; exit 3") }
BEGIN { printf "first "; print system("echo second; exit 2"); ENVIRON["NEW"] = "v"; system("echo $NEW") }
BEGIN { print "b\na" |& "sort"; close("sort", "to"); while (("sort" |& getline) > 0) print "got", $0 }
NF { print $2 > ($1 ".txt") } END { fflush(); system("cat ann.txt") }
""".strip().split("\n")


@pytest.mark.parametrize("program", PROGRAMS + WITH_COMMANDS)
async def test_program(same, program):
    await same("gawk", program, stdin=TABLE)


@pytest.mark.parametrize(
    "words",
    [
        ["-F,", "{ print $2, NF }", "a", "b"],
        ["-F", "\\t", "-v", "x=1\\t2", "-vn=010", "BEGIN { print x, (n == 10), length(FS) }"],
        ["FNR == 1 { print FILENAME, NR, v }", "v=1", "a", "", "v=two", "b"],
        ["{ print $1 }", "a", "FS=,", "a"],
        ["BEGINFILE { if (ERRNO) nextfile; print FILENAME } ENDFILE { print FNR }", "a", "gone", "b"],
        ["{ print; nextfile }", "a", "b"],
        ['BEGIN { ARGV[1] = "v=5"; ARGV[ARGC++] = "b" } { print v + 1, $0 }', "gone"],
        ["-f", "lib", "-e", "BEGIN { print twice(2), ARGV[1] }", "--", "-x"],
        ['@include "lib"\nBEGIN { print twice(4) }'],
        ["1", "a", "gone", "b"],
        ["-b", 'BEGIN { print length("é"), ("é" ~ /^..$/), ("é" ~ /[\\200-\\377]/) }'],
    ],
)
async def test_command_line(same, words):
    await same(
        "gawk", *words, files={"a": "1,2\n\n3,4,5\n", "b": "x,y", "lib": "function twice(n) { return 2 * n }"}
    )


async def test_only_blanks_separate_fields_and_bytes_survive(same):
    await same("gawk", "{ print NF, $1; print }", stdin=b"a\xc2\xa0b c\r\nd\x0ce \x00 \xff\n")


@pytest.mark.parametrize("separator", ["\\n", "", "ab+", "\\n\\n"])
async def test_records_that_span_blocks(same, separator):
    text = "".join(f"é{n}{'x' * (n % 97)}abb\n" + "\n" * (n % 3) for n in range(4000))
    await same(
        "gawk",
        "-v",
        f"RS={separator}",
        "{ n += length($0) * NR + length(RT) } END { print NR, n }",
        stdin=text,
    )


@pytest.mark.parametrize("fields", ["$1", "$NF", "$2, $4", "$3, $NF, $1"])
@pytest.mark.parametrize(
    "odd", ["", "a", " a b c d", "a  b c d", "a b c d ", "a\tb c d e", "a b c", "a b c d"]
)
async def test_one_odd_line_among_regular_ones(same, fields, odd):
    regular = "".join(f"{n} é{n} x y{n} z\n" for n in range(120))
    for text in (regular + odd + "\n" + regular, regular + odd + "\n"):
        await same("gawk", f"{{ print {fields} }}", stdin=text)
        await same("gawk", "-F]", f"{{ print {fields} }}", stdin=text.replace(" ", "]"))


async def test_long_else_if_chain(same):
    chain = " else ".join(f'if ($1 == {n}) print "is {n}";' for n in range(600))
    await same("gawk", "{" + chain + ' else print "none" }', stdin="0\n17\n599\n600\n")


async def test_csv(run):
    result = await run("awk", "--csv", '{ print NF, $2 "|" $3 }', stdin='a,"b,""c""\nd",\r\n"",x,"y"\n')
    assert result.out == '3 b,"c"\nd|\n3 x|y\n'


async def test_in_place_edit_keeps_the_file_if_the_program_fails(run, fs):
    files = {"a": "4\n", "b": "2\n0\n"}
    result = await run("gawk", "-i", "inplace", "{ print 8 / $1 }", "a", "b", files=files)
    assert (result.status, result.out) == (2, "")
    assert (await fs.read_file("a"), await fs.read_file("b")) == (b"2\n", b"2\n0\n")


async def test_a_fatal_error_names_its_line(run):
    result = await run("awk", "BEGIN {\n  x = 0\n  print 1 / x\n}")
    assert result.err == "awk: cmd. line:3: fatal: division by zero attempted\n"


_VARIABLES = st.sampled_from(["x", "y", "a[1]", "a[x]", "$1", "$3"])
_LEAVES = _VARIABLES | st.sampled_from(["0", "2", "10", "0.5", '""', '"9"', '"b"', "$2", "NF", "u"])
_OPERATORS = st.sampled_from(["+", "-", "*", "<", "==", ">=", "&&", "||", " "])
_EXPRESSIONS = st.recursive(
    _LEAVES,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, _OPERATORS, inner),
        st.builds("({} ? {} : {})".format, inner, inner, inner),
        st.builds("(!{})".format, inner),
        st.builds("length({} {})".format, inner, inner),
    ),
    max_leaves=4,
)
_STATEMENTS = st.one_of(
    st.builds("{} {} {}".format, _VARIABLES, st.sampled_from(["=", "=", "+="]), _EXPRESSIONS),
    st.builds("print {}".format, _EXPRESSIONS),
)


@given(st.lists(_STATEMENTS, min_size=1, max_size=6))
async def test_inferred_types_change_no_result(same, statements):
    program = "{" + "; ".join(statements) + '; print x, (x < 5), (x == ""), y, (y < 5), a[1], $0 }'
    await same("gawk", program, stdin="10 abc 1e1\n0 3\n")


_NUMBERS = st.sampled_from(
    ["0", "1", "7", "010", "0.5", ".25", "3.", "1e3", "0x1f", "100000", "123456789012345", "9007199254740993"]
)
_FORMULAS = st.recursive(
    _NUMBERS | _NUMBERS.map("-{}".format),
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from([" + ", " - ", "*", " / ", "%"]), inner)
        | inner.map("({})".format)
    ),
    max_leaves=4,
)


@given(st.sampled_from(["print ", 'printf "%.2f 1\\n", ', 'printf "%s", ', "print 2^"]), _FORMULAS)
async def test_a_formula_in_a_loop(sh, real, head, formula):
    script = f"for _ in 1 2; do gawk 'BEGIN {{ {head}{formula} }}'; done"
    assert (await sh(script)).out == real("bash", "-c", script).out
