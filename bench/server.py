"""The cluster that is measured, its data, and connections with and without caseopt."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from scripts.client import Connection
from scripts.cluster import Cluster

BYTES_PER_TRIP = 200  # With its share of the indexes and of the other tables.


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _cluster(megabytes: int) -> Cluster:
    """Each query has one process."""
    return Cluster(
        {
            "shared_buffers": f"{megabytes}MB",
            "work_mem": "64MB",
            "max_parallel_workers_per_gather": 0,
            "synchronize_seqscans": "off",
            "autovacuum": "off",
            # These only shorten the load.
            "maintenance_work_mem": "512MB",
            "wal_level": "minimal",
            "max_wal_senders": 0,
            "max_wal_size": "4GB",
        }
    )


def _settle(cluster: Cluster) -> None:
    """Leaves everything frozen, analyzed and in shared buffers."""
    with cluster.connect() as db:
        db.run("VACUUM (FREEZE, ANALYZE)")
        if cluster.installation.has_extension("pg_prewarm"):
            db.run(
                "CREATE EXTENSION IF NOT EXISTS pg_prewarm; SELECT pg_prewarm(oid) FROM pg_class"
                " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"
            )
        db.run("CREATE EXTENSION IF NOT EXISTS caseopt")
        db.run("CHECKPOINT")


@contextlib.contextmanager
def loaded_cluster(rows: int, *scripts: str) -> Iterator[Cluster]:
    """With the tables that these scripts of ours make."""
    with _cluster(128 + rows * BYTES_PER_TRIP // 2**20) as cluster:
        progress(f"Loading {rows:,} rows")
        with cluster.connect() as db:
            for script in scripts:
                db.run((Path(__file__).parent / script).read_text().replace(":rows", str(rows)))
        _settle(cluster)
        yield cluster


@contextlib.contextmanager
def restored_cluster(script: Path) -> Iterator[Cluster]:
    """With what a script for psql makes, such as a dump."""
    with _cluster(1024) as cluster:
        progress(f"Running {script}")
        cluster.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", script, cwd=script.parent)
        _settle(cluster)
        yield cluster


def connect_stock(cluster: Cluster, jit: bool = False) -> Connection:
    """The library is not loaded in this connection at all."""
    return cluster.connect(settings={"jit": jit})


def connect_caseopt(cluster: Cluster) -> Connection:
    """Every setting has its default, jit included."""
    return cluster.connect(settings={"session_preload_libraries": "caseopt"})
