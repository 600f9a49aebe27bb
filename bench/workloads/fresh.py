"""The batch to trust: written after the last round of tuning, and not profiled since.

To tune on one of these, move it to another group and write a new one in its place.
"""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _inventory(lines: int) -> dict[str, str]:
    """A script that lists each host once, and keeps a total."""
    blocks = (
        f"# Rack {n // 40}\nhosts_STAMP+=(node{n}.example.org)\ncores=$((cores + {n % 16 + 1}))\n"
        f'[[ $cores -gt {n * 8} ]] && echo "node{n}: $cores"\n'
        for n in range(lines // 4)
    )
    return {"template.sh": "".join(blocks)}


WORKLOADS = [
    Workload(
        "trial division",
        "for n in $(seq 2 $N); do prime=yes; for ((d = 2; d * d <= n; d++)); do\n"
        "if [ $((n % d)) = 0 ]; then prime=no; break; fi; done; [ $prime = yes ] && echo $n; done; true",
        1_500,
    ),
    Workload(
        "days of a calendar",
        'for ((y = 2000; y < 2000 + N; y++)); do for m in {01..12}; do echo "$y-$m-01 Q$(((10#$m + 2) / 3))"\n'
        "done; done",
        300,
    ),
    Workload(
        "sizes for people",
        "human() { local n=$1 unit; for unit in B K M G; do ((n < 1024)) && break; ((n /= 1024)); done\n"
        'echo "$n$unit"; }\n'
        "for ((i = 0; i < N; i++)); do human $((i * i * 37)); done",
        1_500,
    ),
    Workload(
        "a dispatcher",
        'do_add() { total=$((total + $1)); }; do_show() { echo "${label:-total}: $total"; }; verbs=(add add show)\n'
        'for ((i = 0; i < N; i++)); do "do_${verbs[i % 3]}" $i; done',
        3_000,
    ),
    Workload(
        "parts of addresses",
        'for ((i = 0; i < N; i++)); do url="https://host$i.example.org:8080/a/b.tar.gz?x=1"; rest=${url#*://}\n'
        'host=${rest%%[:/]*}; file=${rest##*/}; echo "${host^^} ${file%%\\?*} ${#rest}"; done',
        2_000,
    ),
    Workload(
        "fill in a template",
        "template='Dear NAME, your order ID is STATE.'; for ((i = 0; i < N; i++)); do text=${template/NAME/user$i}\n"
        'text=${text/ID/$((i + 1000))}; echo "${text/STATE/ready}"; done',
        2_000,
    ),
    Workload(
        "binary search",
        "sorted=($(seq 0 3 3000)); for ((i = 0; i < N; i++)); do low=0; high=${#sorted[@]}\n"
        "while ((low < high)); do mid=$(((low + high) / 2)); if ((sorted[mid] < i * 7)); then low=$((mid + 1))\n"
        "else high=$mid; fi; done; echo $low; done",
        400,
    ),
    Workload(
        "lists in a map",
        'declare -A by_city; while IFS=, read -r id _ city _; do by_city[$city]+=" $id"; done < data.csv\n'
        'for city in Lima Oslo; do set -- ${by_city[$city]}; echo "$city $#"; done',
        2_000,
        inputs.table,
    ),
    Workload(
        "read sections",
        'while IFS= read -r line || [ -n "$line" ]; do case $line in commit\\ *) id=${line:7:8} ;;\n'
        'Date:*) echo "$id ${line##*  }" ;; esac; done < history.log',
        1_500,
        real.history,
    ),
    Workload(
        "read two files",
        'while read -r a <&3 && read -r b <&4; do [ "${#a}" -eq "${#b}" ] && echo "$a|$b"; done 3< words.txt 4< other\n'
        "true",
        1_200,
        inputs.foreign_prose,
        "sort words.txt > other",
    ),
    Workload(
        "prices by awk",
        "for ((i = 0; i < N; i++)); do net=$(echo $i 1.2 | awk '{ print $1 / $2 }')\n"
        "echo \"$(printf '%.2f' $net) of $i\"; done",
        400,
    ),
    Workload(
        "look up each user",
        'for ((i = 0; i < N; i++)); do city=$(grep ",user$((i % 50))," few.csv | tail -1 | cut -d, -f3)\n'
        'echo "${city:-nowhere}"; done',
        400,
        inputs.table,
        "head -n 40 data.csv > few.csv",
    ),
    Workload(
        "sort each line",
        "while read -r l; do echo $l | tr ' ' '\\n' | sort -u | wc -l; done < words.txt",
        400,
        inputs.prose,
    ),
    Workload(
        "file by day",
        'while read -r day rest; do mkdir -p "out/$day"; echo "$rest" >> "out/$day/all.log"; done < app.log\n'
        "cat out/*/all.log | wc -l",
        600,
        inputs.log,
        "rm -rf out",
    ),
    Workload("an inventory", "bash new.sh", 4_000, _inventory, RESTAMP),
    Workload(
        "globs with classes",
        'for d in src/pkg[[:digit:]]/*/; do set -- "$d"mod?[05].py "$d"*99*; echo "$d $#"; done',
        4_000,
        inputs.source_tree,
    ),
    Workload("grep an hour", "grep '^2026-03-.. 01:' app.log | grep -i post | wc -l", 60_000, inputs.log),
    Workload(
        "grep exceptions",
        "grep -nE 'except [A-Z][A-Za-z]+( as \\w+)?:' code.py | tail -n 3",
        60_000,
        real.code,
    ),
    Workload("grep prices", "grep -o '[0-9]*\\.99$' data.csv | sort -u | wc -l", 60_000, inputs.table),
    Workload("grep two scripts, not ASCII", "grep -c 'файл.*αλφα' words.txt", 50_000, inputs.foreign_prose),
    Workload("grep a method in a tree", "grep -rn -A2 'def __len__' src | wc -l", 2_000, inputs.source_tree),
    Workload("grep a name in a tree", "grep -ril opfs project | sort", 800, real.project),
    Workload(
        "find packages",
        "find project -name __init__.py -exec dirname {} \\; | sort | tail -n 3",
        1_000,
        real.project,
    ),
    Workload(
        "find by expression",
        "find src -type f -regex '.*/mod[0-9]*00\\.py' | sort",
        4_000,
        inputs.source_tree,
    ),
    Workload(
        "sed to JSON",
        'sed -E \'s/^([0-9]+),([^,]+),.*/{"id": \\1, "user": "\\2"}/\' data.csv | tail -n 3',
        40_000,
        inputs.table,
    ),
    Workload("sed a class", "sed -n '/^class /,/^$/p' code.py | wc -l", 60_000, real.code),
    Workload("sed underscores", "sed -e 's/_/ /g' -e 's#/# > #' zones.tab | tail -n 3", 50_000, real.zones),
    Workload(
        "awk a table of counts",
        'awk \'{ n[$5, $3]++ } END { print n["GET", "WARN"], n["PUT", "INFO"] }\' app.log',
        50_000,
        inputs.log,
    ),
    Workload(
        "awk running total",
        "awk -F, '$3 == \"Kyoto\" { sum += $4; print $1, sum }' data.csv | tail -n 3",
        50_000,
        inputs.table,
    ),
    Workload(
        "awk longest line",
        "awk 'length($0) > most { most = length($0); at = FNR } END { print at, most }' app.log",
        50_000,
        inputs.log,
    ),
    Workload("sort by user and id", "sort -t, -k2,2 -k1,1n data.csv | head -n 3", 40_000, inputs.table),
    Workload(
        "sort paths",
        "grep -o '/api/[^ ]*' app.log | sort | uniq -c | sort -nr | head -n 3",
        40_000,
        inputs.log,
    ),
    Workload("cut a level", "cut -d' ' -f3,5 app.log | tail -n 3", 50_000, inputs.log),
    Workload("cut a margin", "cut -b 1-72 code.py | wc -c", 60_000, real.code),
    Workload("tr to tabs", "tr ',.' '\\t,' < data.csv | tail -n 3", 100_000, inputs.table),
    Workload(
        "tr without digits", "tr -d '[:digit:]' < history.log | tr -s '\\n' | wc -c", 60_000, real.history
    ),
    Workload("wc of two files", "wc -lc app.log app.log | awk '{ print $1, $2 }'", 60_000, inputs.log),
    Workload("wc characters, not ASCII", "wc -m < words.txt", 100_000, inputs.foreign_prose),
    Workload(
        "jq an index",
        "jq 'map({key: .name, value: .score}) | from_entries | length' data.json",
        10_000,
        inputs.records,
    ),
    Workload(
        "jq searching",
        "jq -c 'select(.path | test(\"codemirror\")) | {path, version}' packages.jsonl | tail -n 3",
        8_000,
        real.packages,
    ),
    Workload(
        "diff of sorted lists",
        "diff old new | grep -c '^>'",
        10_000,
        inputs.table,
        "sort data.csv > old; sed '/,user7,/s/$/0/' old > new",
    ),
    Workload(
        "xargs names",
        "find src -name '*.py' | sort | xargs -n 1 basename | tail -n 3",
        2_000,
        inputs.source_tree,
    ),
    Workload(
        "copy into a folder",
        "cp -R src/pkg1 src/pkg2 src/pkg3 dist/; find dist -type f | wc -l",
        5_000,
        inputs.source_tree,
        "rm -rf dist; mkdir dist",
    ),
    Workload(
        "remove an unpacked tree",
        "ls old/src | wc -l; rm -rf old; ls -d old 2> /dev/null | wc -l",
        2_000,
        inputs.source_tree,
        "mkdir -p old; tar cf - src | tar xf - -C old",
    ),
    Workload(
        "archive without tests",
        "tar czf lean.tgz --exclude=tests project; tar tzf lean.tgz | grep -c '\\.md$'",
        400,
        real.project,
    ),
]
