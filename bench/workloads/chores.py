"""Small jobs of every kind: reports, searches, edits and tidying."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _installer(lines: int) -> dict[str, str]:
    """A script with a function and a call for each component."""
    blocks = (
        f'part_STAMP_{n}() {{\n  local version="{n % 7}.{n % 13}"\n  echo "component-{n} $version"\n}}\n'
        f'[ -z "$SKIP" ] && part_STAMP_{n}\n'
        for n in range(lines // 5)
    )
    return {"template.sh": "".join(blocks)}


WORKLOADS = [
    Workload(
        "multiplication table",
        'for a in $(seq $N); do row=; for b in {1..12}; do row="$row $((a * b))"; done; echo $row; done',
        600,
    ),
    Workload(
        "sums of digits",
        'i=$N; best=0; until [ "$i" -le 0 ]; do n=$((i * i)); s=0; while [ "$n" -gt 0 ]; do s=$((s + n % 10))\n'
        'n=$((n / 10)); done; [ "$s" -gt "$best" ] && best=$s; i=$((i - 1)); done; echo $best',
        1_200,
    ),
    Workload(
        "towers of Hanoi",
        'move() { local n=$1 from=$2 to=$3 via=$4; [ "$n" -eq 0 ] && return; move $((n - 1)) $from $via $to\n'
        'echo "$n: $from to $to"; move $((n - 1)) $via $to $from; }\n'
        "for ((i = 0; i < N; i++)); do move 4 a b c; done | tail -n 3",
        80,
    ),
    Workload(
        "checks in functions",
        "is_number() { case $1 in '' | *[!0-9]*) return 1 ;; esac; }; n=0\n"
        'for w in $(cat app.log); do if is_number "$w"; then n=$((n + 1)); fi; done; echo $n',
        600,
        inputs.log,
    ),
    Workload(
        "take addresses apart",
        'for ((i = 0; i < N; i++)); do u="https://host$i.example:80$((i % 10))/a/b$i?q=1"; r=${u#*://}\n'
        'h=${r%%/*}; p=/${r#*/}; echo "${h%:*} ${h##*:} ${p%\\?*}"; done',
        2_000,
    ),
    Workload(
        "camel case",
        'while read -r l; do out=; for w in $l; do out+=${w^}; done; echo "$out"; done < words.txt',
        1_200,
        inputs.foreign_prose,
    ),
    Workload(
        "a queue",
        "q=(1); head=0; while ((${#q[@]} < N)); do x=${q[head]}; head=$((head + 1))\n"
        'q+=($((2 * x)) $((2 * x + 1))); done; echo "${#q[@]} ${q[-1]} ${q[*]:10:3}"',
        8_000,
    ),
    Workload(
        "members of groups",
        'declare -A g; while IFS=, read -r _ user city _; do g[$city]+=" $user"; done < data.csv\n'
        'for c in Lima Oslo Pune; do set -- ${g[$c]}; echo "$c $#"; done',
        4_000,
        inputs.table,
    ),
    Workload(
        "read a history",
        "n=0; while read -r first second rest; do case $first in commit) n=$((n + 1)) ;; Date:) day=$second ;;\n"
        '[0-9]*) [[ $rest == *.md ]] && echo "$n $day $rest" ;; esac; done < history.log; true',
        5_000,
        real.history,
    ),
    Workload(
        "read and report",
        'while read -r _ time level _ verb path code _; do [ "$code" -ge 400 ] || continue\n'
        'printf \'%s %-5s %s %s\\n\' "$time" "$level" "$verb" "$path"; done < app.log',
        4_000,
        inputs.log,
    ),
    Workload(
        "values from helpers",
        'label() { printf "%s-%04d" "$1" "$2"; }\n'
        'for ((i = 0; i < N; i++)); do id=$(label job $i); name=$(basename "/var/run/$id.pid" .pid); done; echo $name',
        600,
    ),
    Workload(
        "last lines of files",
        'for f in src/*/*/*.py; do last=$(tail -n 1 "$f"); n=$(grep -c def "$f"); echo "$n ${#last}"; done',
        400,
        inputs.source_tree,
    ),
    Workload(
        "words through tools",
        "while read -r l; do echo $l | tr ' ' '\\n' | sort -u | head -n 2; done < words.txt",
        400,
        inputs.prose,
    ),
    Workload(
        "paths through tools",
        "while read -r l; do echo \"$l\" | grep -o '/api/[^ ]*' | cut -d/ -f3; done < app.log",
        400,
        inputs.log,
    ),
    Workload("an installer", "bash new.sh | wc -l", 4_000, _installer, RESTAMP),
    Workload(
        "globs in loops",
        'for d in src/*/; do for s in "$d"*/; do files=("$s"*.py); echo "$s ${#files[@]}"; done; done',
        5_000,
        inputs.source_tree,
    ),
    Workload("grep numbered", "grep -n 'except ' code.py", 60_000, real.code),
    Workload("grep a day", "grep '^2026-03-1[0-4].* 404 ' app.log | wc -l", 50_000, inputs.log),
    Workload("grep ignoring case, not ASCII", "grep -ic 'straße' words.txt", 50_000, inputs.foreign_prose),
    Workload(
        "grep after a match", "grep -A3 '^commit' history.log | grep -c '^Author'", 50_000, real.history
    ),
    Workload(
        "grep imports in a tree",
        "grep -rhE '^from [a-z]+ import' --include='*.py' project | sort -u",
        800,
        real.project,
    ),
    Workload("grep files without", "grep -rL 'self' src | sort", 2_000, inputs.source_tree),
    Workload("find by size", "find project -type f -size +8k | sort", 1_000, real.project),
    Workload(
        "find with pruning",
        "find src -name sub2 -prune -o -name 'mod*7.py' -print | sort",
        5_000,
        inputs.source_tree,
    ),
    Workload("sed masking", "sed 's/10\\.0\\.[0-9]*\\.[0-9]*/HOST/' app.log | tail -n 3", 50_000, inputs.log),
    Workload("sed function names", "sed -n 's/^ *def \\([a-z_]*\\)(.*/\\1/p' code.py", 50_000, real.code),
    Workload("sed dropping lines", "sed '/^$/d; /^ *#/d' code.py | wc -l", 50_000, real.code),
    Workload(
        "awk revenue",
        'awk -F, \'$3 == "Oslo" && $4 > 5 { t += $4 * $5 } END { printf "%.2f\\n", t }\' data.csv',
        50_000,
        inputs.table,
    ),
    Workload(
        "awk by hour",
        "awk '$3 != \"DEBUG\" { h[substr($2, 1, 2)]++ } END { for (k in h) print k, h[k] }' app.log | sort",
        50_000,
        inputs.log,
    ),
    Workload(
        "awk last fields",
        "awk 'NF > 6 { print NR \": \" $NF }' words.txt | tail",
        30_000,
        inputs.foreign_prose,
    ),
    Workload("sort by price", "sort -t, -k5,5nr -k1,1n data.csv | head", 40_000, inputs.table),
    Workload("sort without repeats", "sort -u history.log | wc -l", 50_000, real.history),
    Workload("cut a column", "cut -f3 zones.tab | cut -d/ -f1 | sort -u", 50_000, real.zones),
    Workload("cut a time", "cut -c12-16 app.log | uniq | wc -l", 60_000, inputs.log),
    Workload("tr separators", "tr , '\\t' < data.csv | tail -n 2", 60_000, inputs.table),
    Workload("tr to words", "tr -cs 'A-Za-z' '\\n' < code.py | wc -l", 40_000, real.code),
    Workload("wc of many files", "wc -l src/*/*/*.py | sort -n | tail -n 2", 2_000, inputs.source_tree),
    Workload("wc, not ASCII", "wc -m < words.txt; wc -c < words.txt", 60_000, inputs.foreign_prose),
    Workload(
        "jq selecting",
        "jq -r '.[] | select(.owner.level >= 3 and .active) | \"\\(.name) \\(.owner.team)\"' data.json",
        10_000,
        inputs.records,
    ),
    Workload("jq unique tags", "jq -c '[.[].tags[]] | unique' data.json", 10_000, inputs.records),
    Workload(
        "diff with context",
        "diff -u --label a --label b history.log edited | wc -l",
        20_000,
        real.history,
        "awk 'NR % 97' history.log > edited",
    ),
    Workload(
        "xargs in groups",
        "find src -name '*.py' -print0 | sort -z | xargs -0 -n 50 cat | wc -c",
        2_000,
        inputs.source_tree,
    ),
    Workload(
        "copy some folders",
        "cp -r src/pkg[0-4] backup/; ls backup/*/* | wc -l",
        2_000,
        inputs.source_tree,
        "rm -rf backup; mkdir backup",
    ),
    Workload(
        "remove some folders",
        "rm -r twin/*/sub[0-2]; find twin | wc -l",
        2_000,
        inputs.source_tree,
        "rm -rf twin; cp -r src twin",
    ),
    Workload(
        "list a compressed archive",
        "tar czf p.tgz project; tar tzf p.tgz | grep -c '\\.py$'",
        400,
        real.project,
    ),
]
