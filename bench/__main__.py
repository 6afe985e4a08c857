"""Times caseopt beside stock PostgreSQL, the explicit range, a bare scan and DuckDB."""

from __future__ import annotations

import argparse
import contextlib
import os
import platform
import re
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

from bench import application, harm, pgbench, report, workloads
from bench.duckdb import DuckDB
from bench.report import BARE, CASEOPT, DUCKDB, EXPLICIT, JIT, STOCK, Measurement
from bench.server import connect_caseopt, connect_stock, loaded_cluster, progress, restored_cluster
from bench.timing import analyzing, executing, race
from bench.workloads import Workload
from scripts.client import Row
from scripts.cluster import Cluster
from scripts.installation import SOURCE, CommandError, exit_with, installation

RESULTS = re.compile(r"(<!-- results begin -->\n).*(<!-- results end -->)", re.S)


def by_value(rows: list[Row]) -> Counter[object]:
    """DuckDB prints 0.00 where PostgreSQL prints 0."""
    number = re.compile(r"-?\d+(\.\d+)?")
    return Counter(tuple(Decimal(v) if v and number.fullmatch(v) else v for v in r) for r in rows)


def measure(workload: Workload, cluster: Cluster, duckdb: DuckDB | None) -> Measurement:
    with (
        connect_stock(cluster) as stock,
        connect_stock(cluster, jit=True) as jit,
        connect_caseopt(cluster) as caseopt,
    ):
        sides = {STOCK: stock, CASEOPT: caseopt}
        if workload.jit and jit.value("SELECT pg_jit_available()") == "t":
            sides[JIT] = jit
        for db in sides.values():
            db.run(workload.setup)

        way = analyzing if workload.analysis_only else executing
        contenders = {name: way(db, workload.sql) for name, db in sides.items()}
        if workload.explicit:
            contenders[EXPLICIT] = executing(stock, workload.explicit)
        if workload.bare_scan:
            contenders[BARE] = executing(caseopt, workload.bare_scan)
        if workload.duckdb and duckdb:
            contenders[DUCKDB] = duckdb.executing(workload.sql)
        runs = race(contenders)

    for name, run in runs.items():
        essence = len if not workload.one_answer else by_value if name == DUCKDB else Counter
        if name != BARE and essence(run.rows) != essence(runs[STOCK].rows):
            raise CommandError(f"{workload.name}: {name} and {STOCK} give different results")
    return Measurement(workload, {name: run.seconds for name, run in runs.items()})


def measure_all(chosen: list[Workload], cluster: Cluster, peers: set[str]) -> list[Measurement]:
    """Adds DuckDB's version to `peers` if it takes part."""
    measurements = []
    with contextlib.ExitStack() as stack:
        duckdb = None
        if shutil.which("duckdb") and any(workload.duckdb for workload in chosen):
            duckdb = stack.enter_context(DuckDB())
            progress(f"Copying the rows to {duckdb.version}")
            duckdb.copy_from(cluster)
            peers.add(duckdb.version)
        for number, workload in enumerate(chosen, 1):
            measurements.append(measure(workload, cluster, duckdb))
            speedup = report.ratio(measurements[-1].speedup)
            progress(f"[{number}/{len(chosen)}] {workload.name}: {speedup}")
    return measurements


def measure_suite(directory: Path, only: re.Pattern[str]) -> list[Measurement]:
    """A user's workload: setup.sql makes the tables, and every other file holds a query."""
    setup = directory / "setup.sql"
    files = sorted(set(directory.rglob("*.sql")) - {setup})
    names = [str(file.relative_to(directory).with_suffix("")) for file in files]
    chosen = [
        Workload(name, "", file.read_text(), one_answer=False)
        for name, file in zip(names, files)
        if only.search(name)
    ]
    if not setup.exists() or not chosen:
        raise CommandError(f"{directory} needs a setup.sql and a query; see docs/benchmarks.md")
    with restored_cluster(setup) as cluster:
        return measure_all(chosen, cluster, set())


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB"


def write_docs(text: str, chart: str) -> None:
    page = SOURCE / "docs" / "benchmarks.md"
    results = f"![Speed-up for each workload](benchmarks.svg)\n\n{text}\n"
    page.write_text(RESULTS.sub(lambda found: found[1] + results + found[2], page.read_text()))
    page.with_suffix(".svg").write_text(chart)
    progress(f"Wrote {page} and its chart")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--only", default="", type=re.compile, help="workloads, by regex")
    parser.add_argument("--rows", type=int, help="one table size, instead of 1 and 10 million")
    parser.add_argument("--suite", type=Path, help="a directory of queries, instead of ours")
    parser.add_argument("--write-docs", action="store_true", help="update docs/benchmarks.md")
    args = parser.parse_args()
    if args.rows is not None and args.rows < 1:
        parser.error("--rows must be positive")
    if args.write_docs and (args.only.pattern or args.suite):
        parser.error("--write-docs needs every workload, so it cannot go with --only or --suite")
    return args


def main() -> int:
    args = arguments()
    if args.suite:
        suite = measure_suite(args.suite.resolve(), args.only)
        print(f"\n{report.table(suite)}\n\n{report.summary({str(args.suite): suite})}")
        return 0

    sizes = [args.rows] if args.rows else [1_000_000, 10_000_000]

    def chosen(candidates: list[Workload]) -> list[Workload]:
        return [workload for workload in candidates if args.only.search(workload.name)]

    peers: set[str] = set()
    whole, by_size = {}, {}
    for rows in sizes:
        pages = chosen(application.queries()) if rows == sizes[0] else []
        growing = chosen([*workloads.growing_with_rows(rows), *harm.plans()])
        if pages or growing:
            with loaded_cluster(rows, "trips.sql", "related.sql") as cluster:
                if pages:
                    whole[f"Application, {rows:,} rows"] = measure_all(pages, cluster, peers)
                if growing:
                    by_size[f"{rows:,} rows"] = measure_all(growing, cluster, peers)
    tables = {"Whole workloads": report.summary(whole)} if whole else {}
    tables.update({title: report.table(each) for title, each in {**whole, **by_size}.items()})

    large = chosen([*workloads.growing_with_text(), *harm.planning()])
    overhead = args.only.search(pgbench.NAME)
    if large or overhead:
        with loaded_cluster(1000, "trips.sql", "related.sql") as cluster:
            if large:
                tables["Large queries"] = report.table(measure_all(large, cluster, peers))
            if overhead:
                tables["pgbench, select only"] = pgbench.overhead_table(cluster)
    if not tables:
        raise CommandError(f"no workload matches {args.only.pattern}; see bench/workloads.py")

    versions = " and ".join([installation().version, *peers])
    sections = [f"### {title}\n\n{table}" for title, table in tables.items()]
    text = "\n\n".join([f"{versions} on {machine()}. Times are in milliseconds.", *sections])
    print(f"\n{text}")
    if args.write_docs:
        write_docs(text, report.chart(by_size))
    return 0


if __name__ == "__main__":
    exit_with(main)
