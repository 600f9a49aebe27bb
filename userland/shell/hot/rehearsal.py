"""Compiles a sample that is never run, so that a memory snapshot holds the templates already parsed.

Parsing them would take most of the time of the first loop, or the first arithmetic, after a start.
"""

from userland.shell.arithmetic.expression import compile_expression
from userland.shell.hot.units import compile_body, compile_turns
from userland.shell.syntax import tree
from userland.shell.syntax.parser import Parser

_ARITHMETIC = "a = b[c] + d * -e / 2 % f - (g++ << 1 | ~h), a += a < 1 && !b || c >= d ? a == b : a != 2 ** b"
_BODY = f"""{{
    local a=$1 b
    a="$a-${{b%x}}" ; a+=$b; b=$(( $a + 1 )); c[a]=$b; c+=("$a"); d=$(f "$a" $b)
    (( {_ARITHMETIC} ))
    if [ $a -lt 1 ] && [ "$a" = b ] || ! [ -n "$a" ]; then continue; elif [ "$a" -ge "$b" ]; then break; fi
    [[ $a -gt 1 && $b == x* || ! -z $a && $a != b && $a -le $b ]] && return 0
    case $a in b | c*) shift ;; *) : ;; esac
    read -r a b; f "$a" $b ${{c[@]}}; echo "$a"; echo $a b; cd "$a"; cat "$a"
    printf '%5s %d %x' "$a" $b "$b"; printf -v a %s "$b"
}}"""
_HEADS = ("for a in b", "for ((a = 0; a < b; a++))", "while [ $a -ne 0 ]", "until false")


def rehearse() -> None:
    compile_expression(_ARITHMETIC)
    for head in _HEADS:
        loop = Parser(f"{head}; do {_BODY}; done").next_command()
        assert isinstance(loop, tree.While | tree.For | tree.ArithmeticFor)
        compile_turns({"f"}, loop, False)
        compile_body({"f"}, loop.body)
