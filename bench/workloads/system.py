"""printf, date and the commands that run other commands."""

from bench.workloads import Workload

WORKLOADS = [
    Workload(
        "printf table",
        r"""for ((i = 0; i < N; i++)); do printf '%-8s %05d %x %.2f\n' "row$i" $i $i $i.126; done""",
        size=4_000,
    ),
    Workload("printf reuse", r"printf '%s,%d\n' $(seq $N) | tail -n 1", size=50_000),
    Workload(
        "date format", "for ((i = 0; i < N; i++)); do date -u -d @$((i * 86400)) '+%F %a'; done", size=500
    ),
    Workload("env", "for ((i = 0; i < N; i++)); do env X=$i printenv X; done", size=500),
]
