"""Classic exercises, and errands on logs, tables and trees."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _deployment(lines: int) -> dict[str, str]:
    """A script that sets, tests and reports a few variables for each host."""
    blocks = (
        f"host_STAMP_{n}=node{n}.example\nport=$((8000 + {n} % 50))\n"
        f'if [ "$port" -gt 8040 ]; then echo "$host_STAMP_{n}:$port is reserved"; fi\n'
        f"total=$((total + port))\n"
        for n in range(lines // 4)
    )
    return {"template.sh": "".join(blocks) + "echo $total\n"}


WORKLOADS = [
    Workload(
        "leap years",
        "n=0; for ((y = 1; y <= N; y++)); do if ((y % 4 == 0 && (y % 100 != 0 || y % 400 == 0))); then\n"
        'n=$((n + 1)); last="year $y"; fi; done; echo "$n $last"',
        9_000,
    ),
    Workload(
        "to binary",
        'for v in $(seq $N); do b=; while [ "$v" -gt 0 ]; do b=$((v % 2))$b; v=$((v / 2)); done; echo $b; done',
        800,
    ),
    Workload(
        "compare versions",
        "newer() { local IFS=.; local a=($1) b=($2) k; for k in 0 1 2; do ((a[k] > b[k])) && return 0\n"
        "((a[k] < b[k])) && return 1; done; return 1; }\n"
        'n=0; for ((i = 0; i < N; i++)); do newer "1.$((i % 12)).$((i % 5))" 1.6.2 && n=$((n + 1)); done; echo $n',
        800,
    ),
    Workload(
        "Roman numerals",
        "values=(1000 900 500 400 100 90 50 40 10 9 5 4 1); marks=(M CM D CD C XC L XL X IX V IV I)\n"
        'roman() { local n=$1 out= k; for k in "${!values[@]}"; do while ((n >= values[k])); do out+=${marks[k]}\n'
        'n=$((n - values[k])); done; done; echo "$out"; }; for ((i = 1; i <= N; i++)); do roman $i; done',
        600,
    ),
    Workload(
        "rename by pattern",
        'for ((i = 0; i < N; i++)); do f="photos/IMG_$i.JPG"; base=${f##*/}; stem=${base%.*}; ext=${base##*.}\n'
        'echo "${f%/*}/${stem/IMG_/holiday-}.${ext,,}"; done',
        2_500,
    ),
    Workload(
        "longest words",
        'while read -r l; do best=; for w in $l; do [ ${#w} -gt ${#best} ] && best=$w; done; echo "$best"\n'
        "done < words.txt",
        1_200,
        inputs.foreign_prose,
    ),
    Workload(
        "running sums",
        'a=($(seq $N)); sums=(); t=0; for v in "${a[@]}"; do t=$((t + v)); sums+=($t); done\n'
        'for ((i = ${#sums[@]} - 1; i >= 0; i -= 50)); do echo "${sums[i]}"; done',
        5_000,
    ),
    Workload(
        "first visits",
        "declare -A seen; while read -r _ time _ host _; do [[ -n ${seen[$host]} ]] && continue\n"
        'seen[$host]=$time; echo "$host $time"; done < app.log',
        4_000,
        inputs.log,
    ),
    Workload(
        "read zones",
        "while IFS=$'\\t' read -r codes _ zone note; do case $zone in Europe/* | Asia/*)\n"
        'echo "${codes%%,*} ${zone#*/} ${note:--}" ;; esac; done < zones.tab',
        3_000,
        real.zones,
    ),
    Workload(
        "count kinds of lines",
        "blank=0 notes=0 code=0; while IFS= read -r l; do if [[ -z $l ]]; then ((blank++))\n"
        "elif [[ $l == *'#'* ]]; then ((notes++)); else ((code++)); fi; done < code.py; echo $blank $notes $code",
        5_000,
        real.code,
    ),
    Workload(
        "nested helpers",
        'twice() { echo $(($1 * 2)); }; wrap() { echo "[$1]"; }\n'
        'for ((i = 0; i < N; i++)); do r=$(wrap "$(twice $i)"); done; echo $r',
        600,
    ),
    Workload(
        "sizes of files",
        'for f in src/*/*/*.py; do echo "$(basename "$f") $(wc -c < "$f")"; done',
        400,
        inputs.source_tree,
    ),
    Workload(
        "shout each line",
        "while read -r l; do echo \"$l\" | tr a-z A-Z | sed 's/ /-/g' | cut -c1-20; done < words.txt",
        400,
        inputs.prose,
    ),
    Workload(
        "test each row",
        'n=0; while read -r row; do if echo "$row" | grep -q Oslo; then n=$((n + $(echo "$row" | cut -d, -f4)))\n'
        "fi; done < data.csv; echo $n",
        600,
        inputs.table,
    ),
    Workload("a deployment", "bash new.sh", 4_000, _deployment, RESTAMP),
    Workload(
        "globs with ranges",
        "set -- src/pkg[2-7]/sub?/mod*[13].py; echo $#; printf '%s\\n' src/*/sub1/mod1*.py | tail -n 2",
        5_000,
        inputs.source_tree,
    ),
    Workload("grep slow requests", "grep -E ' [89][0-9]{2}ms$' app.log | wc -l", 50_000, inputs.log),
    Workload("grep two words", "grep -n -e TimeoutError -e KeyError code.py", 60_000, real.code),
    Workload("grep a word, not ASCII", "grep -cw 東京 words.txt", 50_000, inputs.foreign_prose),
    Workload("grep file names", "grep -o '[a-z_]*\\.md$' history.log | sort -u", 50_000, real.history),
    Workload("grep classes in a tree", "grep -rn '^class ' project | sort | tail -n 5", 800, real.project),
    Workload("grep a phrase in a tree", "grep -rli 'not implemented' src | sort", 2_000, inputs.source_tree),
    Workload(
        "find tests", "find project -type f -name 'test_*' ! -path '*/browser/*' | sort", 1_000, real.project
    ),
    Workload("find at one depth", "find src -mindepth 3 -name 'mod?0*' | wc -l", 5_000, inputs.source_tree),
    Workload(
        "sed dates",
        "sed -E 's/^([0-9]{4})-([0-9]{2})-([0-9]{2})/\\3.\\2.\\1/' app.log | tail -n 2",
        50_000,
        inputs.log,
    ),
    Workload("sed indentation", "sed 's/^    /\\t/' code.py | wc -c", 50_000, real.code),
    Workload(
        "sed subjects", "sed -n '/^Date:/,/^[0-9]/s/^    //p' history.log | wc -l", 50_000, real.history
    ),
    Workload(
        "awk bytes by verb",
        "awk '{ b[$5] += $8; n[$5]++ } END { for (v in b) printf \"%s %d\\n\", v, b[v] / n[v] }' app.log | sort",
        50_000,
        inputs.log,
    ),
    Workload(
        "awk to sentences",
        'awk -F, \'$4 >= 15 { print $2 " bought " $4 " in " $3 }\' data.csv | tail -n 3',
        50_000,
        inputs.table,
    ),
    Workload(
        "awk function lengths",
        "awk '/^ *def / { if (name && NR - at > 40) print name; name = $2; at = NR }' code.py",
        50_000,
        real.code,
    ),
    Workload("sort by size", "sort -k8,8n -k2,2 app.log | tail -n 3", 30_000, inputs.log),
    Workload("sort backwards", "sort -r words.txt | uniq | head -n 5", 50_000, inputs.foreign_prose),
    Workload("cut codes", "cut -d' ' -f5,7 app.log | sort | uniq -c", 50_000, inputs.log),
    Workload("cut the rest", "cut -d, -f3- data.csv | tail -n 2", 60_000, inputs.table),
    Workload("tr a cipher", "tr 'A-Za-z' 'N-ZA-Mn-za-m' < words.txt | tail -n 2", 60_000, inputs.prose),
    Workload("tr away punctuation", "tr -d '[:punct:]' < code.py | wc -c", 50_000, real.code),
    Workload("wc of a project", "find project -name '*.py' | xargs wc -lw | tail -n 1", 1_000, real.project),
    Workload("wc of a history", "wc -l < history.log; wc -w < history.log", 60_000, real.history),
    Workload(
        "jq by team",
        "jq -c 'map(select(.score > 900)) | group_by(.owner.team) | map([.[0].owner.team, length])' data.json",
        10_000,
        inputs.records,
    ),
    Workload(
        "jq versions",
        'jq -r \'select(.license == "MIT") | .path + "@" + .version\' packages.jsonl | sort -u | wc -l',
        10_000,
        real.packages,
    ),
    Workload(
        "diff a table",
        "diff data.csv edited | grep -c '^>'",
        20_000,
        inputs.table,
        "sed '/user7/s/Lima/Rome/' data.csv > edited",
    ),
    Workload(
        "xargs heads",
        "find src -name '*5.py' | sort | xargs -n 20 head -qn 2 | wc -c",
        4_000,
        inputs.source_tree,
    ),
    Workload(
        "copy into a release",
        "mkdir -p dist/v1; cp -r project dist/v1/; find dist -type f | wc -l",
        1_000,
        real.project,
        "rm -rf dist",
    ),
    Workload(
        "clear a build",
        "rm -rf build/pkg[1-9]; find build | wc -l",
        2_000,
        inputs.source_tree,
        "rm -rf build; cp -r src build",
    ),
    Workload(
        "move through an archive",
        "tar cf part.tar src/pkg1 src/pkg2; tar xf part.tar -C out; find out -type f | wc -l",
        2_500,
        inputs.source_tree,
        "rm -rf out; mkdir out",
    ),
]
