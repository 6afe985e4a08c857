"""What the library costs the queries that it leaves alone, by pgbench's select-only test."""

from __future__ import annotations

import os
import re
import statistics
import sys

from bench.report import markdown
from bench.server import progress
from scripts.cluster import Cluster

NAME = "pgbench-select-only"
ROUNDS = 80
TRANSACTIONS = 2000

STOCK = "dbname=postgres"
CASEOPT = "dbname=postgres options='-c session_preload_libraries=caseopt'"


def overhead_table(cluster: Cluster) -> str:
    """The loss is the median over many short pairs of runs, which a slow spell cannot move."""
    cluster.run("pgbench", "--initialize", "--scale=5")
    _share_one_cpu(cluster)
    lines = [["Protocol", "stock, tps", "caseopt, tps", "Loss", "Middle half of the rounds"]]
    for protocol in ["simple", "prepared"]:
        progress(f"{NAME}, {protocol} protocol")
        tps: dict[str, list[float]] = {STOCK: [], CASEOPT: []}
        for number in range(ROUNDS):
            for side in sorted(tps, reverse=number % 2 == 1):
                tps[side].append(_tps(cluster, protocol, side))
        losses = [1 - after / before for before, after in zip(tps[STOCK], tps[CASEOPT])]
        low, median, high = statistics.quantiles(losses)
        medians = [f"{statistics.median(runs):,.0f}" for runs in tps.values()]
        lines.append([protocol, *medians, f"{median:.1%}", f"{low:.1%} to {high:.1%}"])
    return markdown(lines, text_columns=1)


def _share_one_cpu(cluster: Cluster) -> None:
    """Waking another CPU takes longer than the query, and varies far more than caseopt costs."""
    if sys.platform == "linux":
        postmaster = int((cluster.data / "postmaster.pid").read_text().split()[0])
        cpu = max(os.sched_getaffinity(0))
        for parent in (os.getpid(), postmaster):
            os.sched_setaffinity(parent, {cpu})


def _tps(cluster: Cluster, protocol: str, conninfo: str) -> float:
    output = cluster.run("pgbench", "-nS", "-M", protocol, "-t", TRANSACTIONS, conninfo).stdout
    return float(re.findall(r"tps = ([\d.]+)", output)[0])
