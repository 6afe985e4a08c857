"""DuckDB's command-line program as a contender: in memory, on one thread, with the same rows."""

from __future__ import annotations

import csv
import subprocess

from bench.timing import Contender, timed
from scripts.client import Row
from scripts.cluster import Cluster
from scripts.installation import CommandError, run

TABLES = ["trip", "driver", "calendar", "zone"]
END = "end of result"


class DuckDB:
    def __init__(self) -> None:
        self.version = "DuckDB " + run("duckdb", "-version").stdout.split()[0].lstrip("v")
        self._process = subprocess.Popen(
            ["duckdb", "-init", "/dev/null", "-bail", "-csv", "-noheader", "-nullvalue", ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> DuckDB:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def copy_from(self, cluster: Cluster) -> None:
        self.rows("SET autoinstall_known_extensions = false")
        path = cluster.directory / "export.csv"
        with cluster.connect() as db:
            for table in TABLES:
                columns = db.text(
                    "SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', '"
                    f" ORDER BY attnum) FROM pg_attribute WHERE attrelid = '{table}'::regclass"
                    " AND attnum > 0"
                )
                db.run(f"COPY {table} TO '{path}' (FORMAT csv)")
                self.rows(f"CREATE TABLE {table} ({columns}); COPY {table} FROM '{path}'")
                path.unlink()
        self.rows("SET threads = 1")

    def executing(self, sql: str) -> Contender:
        return lambda: timed(lambda: self.rows(sql))

    def rows(self, sql: str) -> list[Row]:
        assert self._process.stdin and self._process.stdout
        print(f"{sql};\nSELECT '{END}';", file=self._process.stdin, flush=True)
        rows: list[Row] = []
        for row in csv.reader(self._process.stdout):
            if row == [END]:
                return rows
            rows.append(tuple(value or None for value in row))
        raise CommandError(f"DuckDB failed on {sql[:200]}")
