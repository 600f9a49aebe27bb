"""Less travelled options of the text tools, and commands that scripts start in loops."""

from bench import inputs
from bench import real_inputs as real
from bench.workloads import Workload

WORKLOADS = [
    Workload(
        "look for tools",
        "for ((i = 0; i < N; i++)); do command -v tool$i > /dev/null || missing=$i; done; echo $missing",
        1_000,
    ),
    Workload("bc in a loop", 'for ((i = 1; i < N; i++)); do echo "scale=2; $i / 7" | bc; done', 300),
    Workload("jobs in the background", "for ((i = 0; i < N; i++)); do echo $i > /dev/null & wait; done", 400),
    Workload(
        "a new sed script each turn", 'for ((i = 0; i < N; i++)); do echo "a $i" | sed "s/$i/x$i/"; done', 300
    ),
    Workload("a shell for each item", "seq $N | xargs -n 1 sh -c 'echo \"item $0\"'", 300),
    Workload("eval in a loop", 'for ((i = 0; i < N; i++)); do eval "v$i=$i"; done; echo $v7', 1_000),
    Workload(
        "process substitution", 'for ((i = 0; i < N; i++)); do read -r n < <(echo "$i"); done; echo $n', 500
    ),
    Workload(
        "pass arrays by name",
        'add() { local -n list=$1; local -r item=$2; list+=("$item"); }\n'
        "for ((i = 0; i < N; i++)); do add items $i; done; echo ${#items[@]}",
        1_500,
    ),
    Workload(
        "chmod and tee",
        "for ((i = 0; i < N; i++)); do echo $i | tee out$i; chmod +x out$i; done",
        300,
        inputs.prose,
        "rm -f out*",
    ),
    Workload(
        "find running a command", "find src -name '*.py' -exec wc -l {} \\; | sort", 600, inputs.source_tree
    ),
    Workload(
        "grep addresses", "grep -Eo '([0-9]{1,3}\\.){3}[0-9]{1,3}' app.log | tail -n 3", 30_000, inputs.log
    ),
    Workload("grep looking ahead", "grep -oP '\\d+(?=ms)' app.log | tail -n 3", 30_000, inputs.log),
    Workload("grep numbering the rest", "grep -nv DEBUG app.log | tail -n 3", 50_000, inputs.log),
    Workload("grep filled lines", "grep -c . code.py", 60_000, real.code),
    Workload("grep long lines", "grep -c '.\\{80,\\}' code.py", 60_000, real.code),
    Workload("grep long words, not ASCII", "grep -cE '\\w{8}' words.txt", 30_000, inputs.foreign_prose),
    Workload("sed a window", "sed -n '1000,+50p;20000q' app.log | tail -n 3", 50_000, inputs.log),
    Workload("sed two searches", "sed -n '/ERROR/p;/ 404 /p' app.log | tail -n 3", 50_000, inputs.log),
    Workload("sed joining pairs", "sed 'N;s/\\n/ /' words.txt | tail -n 3", 30_000, inputs.prose),
    Workload("sed the second match", "sed 's/,/;/2' data.csv | tail -n 3", 30_000, inputs.table),
    Workload("sed the last word", "sed 's/ [^ ]*$//' app.log | tail -n 3", 40_000, inputs.log),
    Workload("sed line numbers", "sed -n '/ERROR/=' app.log | tail -n 3", 50_000, inputs.log),
    Workload("sort by leading number", "sort -rn data.csv | tail -n 3", 40_000, inputs.table),
    Workload("tr squeezing digits", "tr -s '0-9' < app.log | tail -n 3", 40_000, inputs.log),
    Workload(
        "join two tables",
        "join -t, left right | tail -n 3",
        15_000,
        inputs.table,
        "cut -d, -f1,2 data.csv | sort -t, -k1,1 > left; cut -d, -f1,3 data.csv | sort -t, -k1,1 > right",
    ),
    Workload("columns", "column -t -s, data.csv | tail -n 3", 10_000, inputs.table),
]
