"""Common idioms of the shell, and common options of its commands."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import RESTAMP, Workload


def _settings(lines: int) -> dict[str, str]:
    """A script that gives each setting a default, and reports it."""
    blocks = (
        f': "${{OPT_STAMP_{n}:={n * 7}}}"\nif [ "$OPT_STAMP_{n}" -gt 100 ]; then\n'
        f'  echo "option {n} is large"\nfi\n'
        for n in range(lines // 4)
    )
    return {"template.sh": "".join(blocks)}


WORKLOADS = [
    Workload(
        "retry with back-off",
        "for ((job = 0; job < N; job++)); do tries=0; delay=1; until ((tries >= job % 5)); do\n"
        'let "delay *= 2" tries++; done; echo "$job waited $delay"; done',
        1_500,
    ),
    Workload(
        "bubble sort",
        "for ((i = 0; i < N; i++)); do a=(5 3 $i 8 1 9); for ((j = 5; j > 0; j--)); do for ((k = 0; k < j; k++)); do\n"
        "if [[ ${a[k]} -gt ${a[k+1]} ]]; then t=${a[k]}; a[k]=${a[k+1]}; a[k+1]=$t; fi; done; done\n"
        'echo "${a[*]}"; done',
        300,
    ),
    Workload(
        "a logger",
        'log() { local level=$1; shift; [ "$level" = debug ] && return; echo "[${level^^}] $*"; }\n'
        'for i in $(seq $N); do log debug "starting $i"; log info "step $i" done; done',
        1_500,
    ),
    Workload(
        "join with a separator",
        'join_by() { local IFS=$1; shift; echo "$*"; }\n'
        'for ((i = 0; i < N; i++)); do row=$(join_by , $i name "a b"); echo "$row"; done',
        800,
    ),
    Workload(
        "escape for URLs",
        'for ((i = 0; i < N; i++)); do s="a b/$i?c"; out=; for ((j = 0; j < ${#s}; j++)); do c=${s:j:1}\n'
        "case $c in [a-zA-Z0-9]) out+=$c ;; *) printf -v h '%%%02X' \"'$c\"; out+=$h ;; esac; done; echo $out; done",
        400,
    ),
    Workload(
        "split with here-strings",
        'for ((i = 0; i < N; i++)); do IFS=. read -r a b c d <<< "10.$((i % 256)).3.4"\n'
        "echo $(((a << 24) + (b << 16) + (c << 8) + d)); done",
        2_000,
    ),
    Workload(
        "a stack of brackets",
        "stack=(); for ((i = 0; i < N; i++)); do if ((i % 3 < 2)); then stack+=($i); else unset 'stack[-1]'; fi\n"
        'done; echo "${#stack[@]} ${stack[@]: -2}"',
        4_000,
    ),
    Workload(
        "a set of seen names",
        "declare -A seen; while IFS=, read -r _ user city _; do [[ -v seen[$user] ]] && continue\n"
        'seen[$user]=1; echo "$user $city"; done < data.csv',
        3_000,
        inputs.table,
    ),
    Workload(
        "read from a pipe",
        'grep -v DEBUG app.log | while read -r day time level rest; do echo "${time%:*} $level"; done | uniq | wc -l',
        3_000,
        inputs.log,
    ),
    Workload(
        "read with captures",
        "pattern='^ *(async )?def ([a-z_]+)'; while IFS= read -r line; do\n"
        'if [[ $line =~ $pattern ]]; then echo "${BASH_REMATCH[2]}"; fi; done < code.py',
        3_000,
        real.code,
    ),
    Workload(
        "arithmetic by expr",
        'i=0; while [ "$i" -lt "$N" ]; do i=`expr $i + 1`; odd=`expr $i % 2`; done; echo $i $odd',
        500,
    ),
    Workload(
        "extensions through tools",
        'for f in src/*/*/*.py; do name=$(basename "$f" .py); lines=$(grep -c "" "$f"); echo "$name:$lines"; done',
        400,
        inputs.source_tree,
    ),
    Workload(
        "validate each row",
        "while read -r row; do if echo \"$row\" | grep -qE ',(Lima|Oslo),'; then\n"
        "echo \"$row\" | cut -d, -f2,5 | tr , ' '; fi; done < data.csv",
        500,
        inputs.table,
    ),
    Workload(
        "write small files",
        'mkdir out; for ((i = 0; i < N; i++)); do { echo "[unit]"; echo "id=$i"; } > out/$i.ini; done; cat out/7.ini',
        600,
        inputs.prose,
        "rm -rf out",
    ),
    Workload("settings with defaults", "bash new.sh", 4_000, _settings, RESTAMP),
    Workload(
        "globs and tests",
        'n=0; for f in src/*/sub[0-2]/*; do [ -f "$f" ] && [ -s "$f" ] && n=$((n + 1)); done; echo $n',
        3_000,
        inputs.source_tree,
    ),
    Workload("grep several words", "grep -e WARN -e ERROR app.log | grep -vc GET", 50_000, inputs.log),
    Workload("grep quoted names", "grep -o '\"[a-z_]*\"' code.py | sort -u | wc -l", 50_000, real.code),
    Workload("grep whole words", "grep -nw task code.py | tail -n 3", 60_000, real.code),
    Workload("grep line ends, not ASCII", "grep -c 'мир$' words.txt", 50_000, inputs.foreign_prose),
    Workload(
        "grep notes in a tree",
        "grep -rniE 'todo|fixme' --include='*.py' src | sort | tail -n 3",
        1_500,
        inputs.source_tree,
    ),
    Workload("grep names in a tree", "grep -rhow 'Task' project | wc -l", 800, real.project),
    Workload("find empty things", "find project -empty -o -iname 'READ*' | sort", 1_000, real.project),
    Workload(
        "find and sum sizes",
        "find src -type f -name 'mod*5.py' -exec cat {} + | wc -c",
        4_000,
        inputs.source_tree,
    ),
    Workload(
        "sed a template",
        "sed -e 's/GET/read/' -e 's/POST/write/' -e '/DEBUG/d' app.log | tail -n 3",
        50_000,
        inputs.log,
    ),
    Workload("sed trimming", "sed -E 's/^[[:space:]]+|[[:space:]]+$//g' code.py | wc -c", 30_000, real.code),
    Workload(
        "sed extracting", "sed -n 's/.*api\\/\\([a-z]*\\)\\/.*/\\1/p' app.log | tail -n 3", 40_000, inputs.log
    ),
    Workload(
        "awk changing a field",
        "awk -F, -v OFS=, 'NR > 1 { $5 = sprintf(\"%.1f\", $4 * $5); print }' data.csv | tail -n 3",
        20_000,
        inputs.table,
    ),
    Workload(
        "awk cleaning",
        "awk '/^Date:/ { sub(/^Date: +/, \"\"); print substr($0, 1, 10) }' history.log | uniq",
        60_000,
        real.history,
    ),
    Workload("sort ignoring case", "sort -f words.txt | tail -n 3", 40_000, inputs.prose),
    Workload("sort on a late field", "sort -k8,8n -k1,2 app.log | head -n 3", 30_000, inputs.log),
    Workload("cut with tabs", "cut -f1,3 zones.tab | tail -n 3", 50_000, real.zones),
    Workload("cut and count", "cut -d, -f3 data.csv | sort | uniq -c | sort -k2", 50_000, inputs.table),
    Workload("tr only letters", "tr -cd 'a-zA-Z\\n' < code.py | wc -c", 60_000, real.code),
    Workload("tr joining lines", "tr '\\n' ' ' < words.txt | tr -s ' ' | wc -c", 50_000, inputs.prose),
    Workload("wc words of a log", "wc -w < app.log", 60_000, inputs.log),
    Workload("wc longest line", "wc -L < app.log", 50_000, inputs.log),
    Workload(
        "jq formatting",
        'jq -r \'.[] | "\\(.name): \\(.tags | join(", "))"\' data.json | tail -n 3',
        10_000,
        inputs.records,
    ),
    Workload(
        "jq updating", "jq -c 'map(.score += 1 | del(.owner)) | .[-1]' data.json", 6_000, inputs.records
    ),
    Workload(
        "diff of logs",
        "diff app.log other | wc -l",
        20_000,
        inputs.log,
        "sed '0~500s/ms$/s/' app.log > other",
    ),
    Workload(
        "xargs with NULs",
        "find src -name '*.py' -print0 | xargs -0 grep -l 'import os' | sort | tail -n 3",
        2_000,
        inputs.source_tree,
    ),
    Workload("copy twice", "cp -r project a; cp -r a b; ls b | wc -l", 800, real.project, "rm -rf a b"),
    Workload(
        "remove by glob",
        "rm -rf old/*/sub[13]; ls old/pkg0",
        3_000,
        inputs.source_tree,
        "rm -rf old; cp -r src old",
    ),
    Workload("archive a project", "tar cf p.tar project; tar tf p.tar | grep -c '\\.py$'", 800, real.project),
]
