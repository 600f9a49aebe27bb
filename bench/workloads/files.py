"""Workloads for the commands that find, copy, remove and pack files."""

from bench import inputs
from bench.workloads import Workload

WORKLOADS = [
    Workload("find by name", "find src -type f -name '*7.py' | sort", 5_000, inputs.source_tree),
    Workload(
        "find with xargs", "find src -name '*.py' -size +1k | sort | xargs wc -l", 2_000, inputs.source_tree
    ),
    Workload("xargs one by one", "seq $N | xargs -n 1 basename", 2_000),
    Workload("ls -R", "ls -R src", 5_000, inputs.source_tree),
    Workload("cp -r", "cp -r src copy; ls copy/pkg3/sub2", 2_000, inputs.source_tree, "rm -rf copy"),
    Workload("rm -r", "ls copy; rm -r copy; ls", 2_000, inputs.source_tree, "cp -r src copy"),
    Workload("tar create", "tar -cf src.tar src; tar -tf src.tar | grep -c py$", 2_000, inputs.source_tree),
    Workload(
        "tar extract",
        "tar xzf src.tgz -C out; ls out/src/pkg3/sub2",
        2_000,
        inputs.source_tree,
        "rm -rf out; mkdir out; [ -e src.tgz ] || tar czf src.tgz src",
    ),
    Workload("gzip round trip", "gzip -c app.log | gunzip | wc -l", 50_000, inputs.log),
]
