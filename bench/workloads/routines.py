"""Routine jobs across the shell and its commands, on generated and real inputs."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _checklist(lines: int) -> dict[str, str]:
    """A script that names, classes and prints each item once."""
    blocks = (
        f'# Item {n}\nitem_STAMP_{n}="report-{n}.{("txt", "csv", "log")[n % 3]}"\n'
        f"case $item_STAMP_{n} in *.log) kind=log ;; *) kind=data ;; esac\n"
        f"printf '%s: %s\\n' \"$item_STAMP_{n}\" $kind\n"
        for n in range(lines // 4)
    )
    return {"template.sh": "".join(blocks)}


WORKLOADS = [
    Workload(
        "compound interest",
        "total=100000; m=0; while [ $m -lt $N ]; do total=$((total * 1003 / 1000 % 9000000 + 250)); m=$((m + 1))\n"
        '[ $((m % 500)) -eq 0 ] && echo "month $m: $total"; done; true',
        7_000,
    ),
    Workload(
        "a chequered board",
        'for ((r = 0; r < N; r++)); do for c in 0 1 2 3 4 5 6 7; do if (((r + c) % 2)); then echo -n "#"\n'
        'else echo -n "."; fi; done; echo; done',
        800,
    ),
    Workload(
        "durations",
        "show() { local s=$1; printf '%02d:%02d:%02d\\n' $((s / 3600)) $((s % 3600 / 60)) $((s % 60)); }\n"
        "for ((i = 0; i < N; i++)); do show $((i * 37)); done",
        2_000,
    ),
    Workload(
        "powers by halving",
        'power() { if [ "$2" -eq 0 ]; then result=1; return; fi; power $1 $(($2 / 2))\n'
        "result=$((result * result % 1009)); [ $(($2 % 2)) -eq 1 ] && result=$((result * $1 % 1009)); return 0; }\n"
        "for i in $(seq $N); do power $i 100; echo $result; done",
        300,
    ),
    Workload(
        "take mail addresses apart",
        'for ((i = 0; i < N; i++)); do m="First.Last$i@mail.example.org"; user=${m%@*}; domain=${m#*@}\n'
        'echo "${user:0:1}. ${user#*.} at ${domain//./-} (${#user})"; done',
        2_500,
    ),
    Workload(
        "words backwards",
        'while read -r l; do out=; for w in $l; do out="$w $out"; done; echo "${out% }"; done < words.txt',
        1_200,
        inputs.foreign_prose,
    ),
    Workload(
        "a histogram",
        "for ((i = 0; i < N; i++)); do b=$((i * i % 23)); bins[b]=$((${bins[b]:-0} + 1)); done\n"
        'for b in "${!bins[@]}"; do echo "$b ${bins[b]}"; done',
        6_000,
    ),
    Workload(
        "last seen",
        "declare -A last; while IFS=, read -r id user _; do last[$user]=$id; done < data.csv\n"
        'for u in user1 user2 user3; do echo "$u ${last[$u]}"; done; echo ${#last[@]}',
        4_000,
        inputs.table,
    ),
    Workload(
        "read and add up",
        "added=0; while read -r plus _ file; do [[ $plus =~ ^[0-9]+$ ]] || continue; added=$((added + plus))\n"
        "done < history.log; echo $added",
        4_000,
        real.history,
    ),
    Workload(
        "read and number",
        'n=0; while IFS= read -r line; do n=$((n + 1)); [ -n "$line" ] && echo "$n: $line"; done < code.py; true',
        4_000,
        real.code,
    ),
    Workload(
        "values by printf",
        "bigger() { if [ $1 -gt $2 ]; then echo $1; else echo $2; fi; }; top=0\n"
        "for ((i = 0; i < N; i++)); do hex=$(printf %x $i); top=$(bigger $top ${#hex}); done; echo $hex $top",
        800,
    ),
    Workload(
        "folders of files",
        'for f in src/*/*/*.py; do d=$(dirname "$f"); first=$(head -n 1 "$f"); echo "$d ${first:0:20}"; done',
        400,
        inputs.source_tree,
    ),
    Workload(
        "count words of each line",
        'while read -r l; do n=$(echo "$l" | wc -w); echo "$n $(echo "$l" | rev | cut -d" " -f1)"; done < words.txt',
        400,
        inputs.prose,
    ),
    Workload(
        "statuses through tools",
        "while read -r l; do echo \"$l\" | awk '{ print $7 }' | sed 's/..$/xx/'; done < app.log",
        400,
        inputs.log,
    ),
    Workload("a checklist", "bash new.sh", 4_000, _checklist, RESTAMP),
    Workload(
        "globs with braces",
        'for p in src/pkg{1,3,5}; do for f in "$p"/*/*0*.py; do last=$f; done; echo $last; done; ls src/*/sub0 | wc -l',
        5_000,
        inputs.source_tree,
    ),
    Workload("grep failed writes", "grep -E '(PUT|DELETE) .* 500 ' app.log | tail -n 3", 50_000, inputs.log),
    Workload("grep decorators", "grep -c '^ *@' code.py", 60_000, real.code),
    Workload(
        "grep without a word, not ASCII", "grep -v café words.txt | wc -l", 50_000, inputs.foreign_prose
    ),
    Workload("grep zones", "grep -i 'america/.*island' zones.tab | sort -u", 50_000, real.zones),
    Workload("grep calls in a tree", "grep -rn 'json\\.loads(' project | sort | head", 800, real.project),
    Workload(
        "grep errors in a tree", "grep -rlE 'raise (Value|Type)Error' src | wc -l", 2_000, inputs.source_tree
    ),
    Workload(
        "find scripts and styles",
        "find project \\( -name '*.js' -o -name '*.css' \\) | sort",
        1_000,
        real.project,
    ),
    Workload(
        "find in some folders",
        "find src/pkg1 src/pkg4 -type f ! -name '*1.py' | wc -l",
        10_000,
        inputs.source_tree,
    ),
    Workload("sed quoting a field", "sed 's/user[0-9]*/\"&\"/' data.csv | tail -n 2", 50_000, inputs.table),
    Workload("sed renaming", "sed 's/\\bself\\./this./g' code.py | wc -c", 50_000, real.code),
    Workload("sed keeping authors", "sed -n 's/^Author: *//p' history.log | uniq -c", 50_000, real.history),
    Workload(
        "awk rate of errors",
        "awk '$7 >= 400 { bad++ } END { printf \"%d of %d\\n\", bad, NR }' app.log",
        50_000,
        inputs.log,
    ),
    Workload(
        "awk largest orders",
        "awk -F, '{ if ($4 > most[$3]) most[$3] = $4 } END { for (c in most) print c, most[c] }' data.csv | sort",
        50_000,
        inputs.table,
    ),
    Workload(
        "awk first and last words",
        "awk '{ print toupper($1), $NF }' words.txt | tail -n 3",
        30_000,
        inputs.foreign_prose,
    ),
    Workload("sort by city", "sort -t, -k3,3 -k4,4nr data.csv | tail -n 3", 40_000, inputs.table),
    Workload("sort common lines", "sort code.py | uniq -c | sort -rn | head -n 5", 50_000, real.code),
    Workload("cut paths", "cut -d' ' -f6 app.log | cut -d/ -f3 | tail -n 3", 50_000, inputs.log),
    Workload("cut a prefix", "cut -c1-13 app.log | sort -u | wc -l", 60_000, inputs.log),
    Workload(
        "tr to lower case", "tr '[:upper:]' '[:lower:]' < history.log | tail -n 3", 60_000, real.history
    ),
    Workload("tr one word a line", "tr ' ' '\\n' < words.txt | grep -c kernel", 40_000, inputs.prose),
    Workload(
        "wc of each folder", 'for d in src/*; do cat "$d"/*/*.py | wc -l; done', 2_000, inputs.source_tree
    ),
    Workload("wc of source", "wc -l code.py; wc -m code.py", 60_000, real.code),
    Workload(
        "jq an average",
        "jq '[.[] | select(.active) | .score] | add / length | floor' data.json",
        10_000,
        inputs.records,
    ),
    Workload(
        "jq dependencies",
        "jq -r '.dependencies // {} | keys[]' packages.jsonl | sort -u | wc -l",
        10_000,
        real.packages,
    ),
    Workload(
        "diff after a rename",
        "diff -u code.py edited | grep -c '^+'",
        20_000,
        real.code,
        "sed 's/async def/def/' code.py > edited",
    ),
    Workload(
        "xargs searching",
        "find project -type f -name '*.py' | xargs grep -h '^import ' | sort -u | wc -l",
        1_000,
        real.project,
    ),
    Workload(
        "copy with times",
        "cp -a src mirror; ls mirror/*/* | wc -l",
        2_000,
        inputs.source_tree,
        "rm -rf mirror",
    ),
    Workload(
        "remove old tests",
        "rm -r old/tests old/userland; find old -type f | wc -l",
        1_000,
        real.project,
        "rm -rf old; cp -r project old",
    ),
    Workload(
        "unpack a compressed archive",
        "tar xzf src.tgz -C out; cat out/src/pkg0/*/* | wc -c",
        800,
        inputs.source_tree,
        "rm -rf out; mkdir out; tar czf src.tgz src",
    ),
]
