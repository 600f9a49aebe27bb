"""awk, jq and bc."""

from bench import inputs
from bench.workloads import Workload

WORKLOADS = [
    Workload(
        "awk sum by key",
        "awk -F, '{ total[$3] += $4 } END { for (city in total) print city, total[city] }' data.csv | sort",
        files=inputs.table,
        size=50_000,
    ),
    Workload(
        "awk filter and print",
        "awk '$3 == \"ERROR\" || $7 >= 500 { print $1, $6, $NF }' app.log",
        files=inputs.log,
        size=50_000,
    ),
    Workload(
        "awk count words",
        "awk '{ for (i = 1; i <= NF; i++) n[tolower($i)]++ } END { for (w in n) print n[w], w }' words.txt | sort",
        files=inputs.foreign_prose,
        size=10_000,
    ),
    Workload(
        "awk report",
        'awk -F, \'{ sub(/user/, "#", $2); printf "%-8s %-6s %8.2f\\n", $2, $3, $4 * $5 }\' data.csv',
        files=inputs.table,
        size=20_000,
    ),
    Workload(
        "jq filter",
        "jq -r '.[] | select(.active and .score > 500) | .name' data.json",
        files=inputs.records,
        size=10_000,
    ),
    Workload(
        "jq reshape",
        "jq 'map({id, team: .owner.team, tags: (.tags | join(\",\"))})' data.json",
        files=inputs.records,
        size=10_000,
    ),
    Workload(
        "jq group and reduce",
        "jq -c '(group_by(.owner.team) | map(length)), reduce .[] as $x ({}; .[$x.name] += $x.score)' data.json",
        files=inputs.records,
        size=10_000,
    ),
    Workload("bc digits of pi", 'echo "scale=$N; 4*a(1)" | bc -l', size=1000),
]
