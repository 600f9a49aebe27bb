"""Odd jobs: small scripts, searches, and changes to files that are already there."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _release(lines: int) -> dict[str, str]:
    """A script that defines a function for each step, and calls it."""
    blocks = (
        f'step_STAMP_{n}() {{\n  local target="build/${{1:-all}}/{n}"\n  echo "making ${{target##*/}}"\n}}\n'
        f"step_STAMP_{n} part{n % 7} || exit 1\n"
        for n in range(lines // 5)
    )
    return {"template.sh": "".join(blocks)}


WORKLOADS = [
    Workload(
        "a countdown",
        "left=$N; until [ $left -le 0 ]; do left=$(($left - 1)); case $((left % 1000)) in 0) echo $left ;; esac; done",
        6_000,
    ),
    Workload(
        "a progress bar",
        "for ((i = 1; i <= N; i++)); do bar=$(printf '%*s' $((i * 20 / N)) ''); "
        "printf '[%-20s] %3d%%\\n' \"${bar// /#}\" $((i * 100 / N)); done",
        1_200,
    ),
    Workload(
        "assertions",
        'expect() { if [[ $1 == "$2" ]]; then ((++passed)); else echo "wanted $2, got $1"; return 1; fi; }\n'
        "for ((i = 0; i < N; i++)); do expect $((i % 50 ? i : 0)) $i || :; done; echo $passed",
        3_000,
    ),
    Workload(
        "flags by hand",
        'parse() { while (($#)); do case "$1" in -o) out=$2; shift 2 ;; --level=*) level=${1#*=}; shift ;;\n'
        '*) rest+=" $1"; shift ;; esac; done; }\n'
        'for ((i = 0; i < N; i++)); do rest=; parse -o f$i --level=3 a b; echo "$out $level$rest"; done',
        800,
    ),
    Workload(
        "palindromes",
        "for ((i = 0; i < N; i++)); do w=$((i * 11)); r=; for ((j = ${#w} - 1; j >= 0; j--)); do r=$r${w:$j:1}; done\n"
        '[ "$w" = "$r" ] && echo $w; done; true',
        1_200,
    ),
    Workload(
        "keys and values",
        'for ((i = 0; i < N; i++)); do line="  key_$i = some value # note"; line=${line%%#*}; key=${line%%=*}\n'
        'value=${line#*= }; echo "${key//[[:space:]]/}=${value% }"; done',
        2_000,
    ),
    Workload(
        "filter an array",
        'all=($(seq $N)); kept=(); for n in "${all[@]}"; do [[ $n == *7* ]] && kept+=("item $n"); done\n'
        "printf '%s\\n' \"${kept[@]/item/no.}\" | tail -n 3",
        6_000,
    ),
    Workload(
        "a grid in a map",
        "declare -A grid; for ((y = 0; y < N; y++)); do for x in {0..9}; do grid[$x,$y]=$((x ^ y)); done; done\n"
        'sum=0; for key in "${!grid[@]}"; do ((sum += grid[$key])); done; echo $sum',
        300,
    ),
    Workload(
        "read and route",
        'while read -r _ _ level address verb path _; do case $level in ERROR | WARN) echo "$address $path" ;;\n'
        '*) [ "$verb" = DELETE ] && echo "$path" >&2 ;; esac; done < app.log 2> /dev/null; true',
        900,
        inputs.log,
    ),
    Workload(
        "read names from find",
        "find src -name '*.py' -print0 | sort -z | while IFS= read -r -d '' f; do echo \"${f##*/} in ${f%/*}\"; done",
        1_500,
        inputs.source_tree,
    ),
    Workload(
        "dates and paths",
        'for ((i = 0; i < N; i++)); do day=$(date -u -d @$((i * 86400)) +%F); echo "$(dirname "logs/$day/a")"; done',
        400,
    ),
    Workload(
        "capture and test",
        'for f in src/*/*/*.py; do if [ "$(wc -l < "$f")" -gt 50 ] && [ -n "$(grep -m1 class "$f")" ]; then\n'
        'echo "$f"; fi; done',
        400,
        inputs.source_tree,
    ),
    Workload(
        "tidy each line",
        "while read -r l; do printf '%s\\n' \"$l\" | tr -d aeiou | sed -E 's/ +/_/g' | head -c 20; done < words.txt",
        400,
        inputs.prose,
    ),
    Workload(
        "rotate logs",
        'for ((i = 0; i < N; i++)); do echo "run $i" > now.log; [ -e 1.log ] && mv 1.log 2.log; cp now.log 1.log\n'
        "rm now.log; done; cat 2.log",
        300,
        inputs.prose,
        "rm -f *.log",
    ),
    Workload("steps of a release", "bash new.sh", 4_000, _release, RESTAMP),
    Workload(
        "globs at any depth",
        'shopt -s globstar nullglob; found=(src/**/mod1*.py src/**/*.txt); echo "${#found[@]} ${found[0]}"',
        5_000,
        inputs.source_tree,
    ),
    Workload("grep a subnet", "grep -F ' 10.0.3.' app.log | grep -c ' 404 '", 60_000, inputs.log),
    Workload("grep without blanks", "grep -vE '^\\s*(#|$)' code.py | wc -l", 50_000, real.code),
    Workload("grep hashes", "grep -oE '\\b[0-9a-f]{40}\\b' history.log | tail -n 3", 50_000, real.history),
    Workload(
        "grep before a match, not ASCII",
        "grep -B1 '東京 文字' words.txt | wc -l",
        50_000,
        inputs.foreign_prose,
    ),
    Workload(
        "grep uses in a tree",
        "grep -rn --exclude-dir=tests 'await .*\\.write(' project | wc -l",
        800,
        real.project,
    ),
    Workload(
        "grep constants in a tree",
        "grep -rhE '^[A-Z_]+ = ' src | sort | head -n 3",
        1_500,
        inputs.source_tree,
    ),
    Workload(
        "find large pages",
        "find project -type f -size +8k -not -path '*/tests/*' | sort",
        1_000,
        real.project,
    ),
    Workload(
        "find with a format",
        "find src -mindepth 3 -printf '%f %s\\n' | sort | tail -n 3",
        3_000,
        inputs.source_tree,
    ),
    Workload(
        "sed hiding addresses", "sed -E 's/10\\.0\\.[0-9]+\\./x./' app.log | tail -n 3", 50_000, inputs.log
    ),
    Workload("sed commenting out", "sed '/^import /s/^/# /' code.py | grep -c '^# '", 60_000, real.code),
    Workload(
        "sed to tabs, not ASCII",
        "sed '1d; s/ /\\t/g; s/é/e/g' words.txt | tail -n 3",
        40_000,
        inputs.foreign_prose,
    ),
    Workload(
        "awk slowest paths",
        "awk '{ ms = $9 + 0; if (ms > 890) print $6, ms }' app.log | sort -k2,2nr -k1,1 | head -n 3",
        50_000,
        inputs.log,
    ),
    Workload(
        "awk across two files",
        "awk -F, 'NR == FNR { n[$2]++; next } n[$2] > 9 && $4 == 7 { print $1, n[$2] }' data.csv data.csv | tail -n 3",
        25_000,
        inputs.table,
    ),
    Workload(
        "awk padding",
        "awk -F'\\t' '{ printf \"%-12s %d\\n\", tolower($1), length($3) }' zones.tab | tail -n 3",
        30_000,
        real.zones,
    ),
    Workload("sort versions", "cut -d, -f2 data.csv | sort -uV | tail -n 3", 50_000, inputs.table),
    Workload("sort and find repeats", "sort words.txt | uniq -d | wc -l", 50_000, inputs.prose),
    Workload("cut the ends", "cut -d' ' -f1,7- app.log | tail -n 3", 50_000, inputs.log),
    Workload("cut names of files", "cut -sf3 history.log | sort -u | wc -l", 50_000, real.history),
    Workload(
        "tr to upper case, not ASCII", "tr a-z A-Z < words.txt | tail -n 3", 60_000, inputs.foreign_prose
    ),
    Workload(
        "tr without quotes", "tr -d '\"\\r' < packages.jsonl | tr , '\\n' | wc -l", 8_000, real.packages
    ),
    Workload("wc of a table", "cat data.csv data.csv | wc -l", 100_000, inputs.table),
    Workload("wc by find", "find project -name '*.py' -exec cat {} + | wc -w", 800, real.project),
    Workload(
        "jq best of each level",
        "jq -c '[group_by(.owner.level)[] | max_by(.score) | {id, score}]' data.json",
        10_000,
        inputs.records,
    ),
    Workload(
        "jq licences",
        "jq -r 'select(.license != \"MIT\") | [.path, .version] | @tsv' packages.jsonl | tail -n 3",
        8_000,
        real.packages,
    ),
    Workload(
        "diff after deletions",
        "diff -u words.txt fewer | tail -n 3",
        20_000,
        inputs.prose,
        "sed '0~1000d' words.txt > fewer",
    ),
    Workload(
        "xargs counting",
        "ls src/*/*/*.py | xargs -n 50 wc -c | tail -n 1 | tr -d ' '",
        2_000,
        inputs.source_tree,
    ),
    Workload(
        "copy over a copy",
        "cp -r src/. backup; find backup -type f | wc -l",
        1_500,
        inputs.source_tree,
        "rm -rf backup; cp -r src backup",
    ),
    Workload(
        "remove each package",
        'for d in old/*/; do rm -r "$d" && echo "$d"; done; ls old | wc -l',
        3_000,
        inputs.source_tree,
        "rm -rf old; cp -r src old",
    ),
    Workload(
        "unpack one folder",
        "tar xf all.tar -C out src/pkg3; ls out/src/pkg3/* | wc -l",
        2_000,
        inputs.source_tree,
        "rm -rf out; mkdir out; tar cf all.tar src",
    ),
]
