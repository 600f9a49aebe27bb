"""Pipelines of the text commands."""

from bench import inputs
from bench.workloads import Workload

WORKLOADS = [
    Workload("count by field", "cut -d, -f2 data.csv | sort | uniq -c | sort -rn", 50_000, inputs.table),
    Workload("sort by keys", "sort -t, -k3,3 -k5,5nr data.csv | tail -n 100", 50_000, inputs.table),
    Workload(
        "word frequencies",
        "tr -cs A-Za-z '\\n' < words.txt | tr A-Z a-z | sort | uniq -c | sort -rn | head -n 20",
        20_000,
        inputs.prose,
    ),
    Workload("sort and count foreign text", "sort -u words.txt | wc -lwm", 50_000, inputs.foreign_prose),
    Workload(
        "tiny pipelines",
        'for ((i = 0; i < N; i++)); do echo "a,b$i" | cut -d, -f2 | tr a-z A-Z; done | wc -c',
        500,
    ),
]
