"""Two databases with the same contents in one cluster, of which only one loads caseopt."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping

from scripts.client import Connection
from scripts.cluster import CRASH, PORT, SUPERUSER, Cluster
from scripts.installation import installation
from soak import compare, schema
from soak.compare import EXACT, Outcome

SETTINGS = {
    "autovacuum": "off",
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    "log_min_messages": "log",  # Crashes, but no errors.
    "log_min_error_statement": "panic",
}
LEAST_MEMORY = "work_mem = '64kB'"
LIMIT = re.compile(r" LIMIT \d+")


class Twins:
    """`with` starts the cluster and fills it, and removes it at the end."""

    def __init__(self, settings: Mapping[str, object] = SETTINGS, timeout: str = "5s") -> None:
        # Each worker would load these anew.
        libraries = [
            name for name in ("plpgsql", "postgres_fdw") if installation().has_extension(name)
        ]
        self.cluster = Cluster({"shared_preload_libraries": ",".join(libraries), **settings})
        self.limit = {"statement_timeout": timeout}
        major = installation().major
        self.traits = {f"pg{n}" if major >= n else f"before{n}" for n in range(14, 20)}
        self._connections: dict[str, Connection] = {}

    def __enter__(self) -> Twins:
        self.cluster.start()
        with self.cluster.connect() as admin:
            admin.run("CREATE DATABASE stock")
            admin.run("CREATE DATABASE remote")
            self._fill()
            admin.run("CREATE DATABASE caseopt TEMPLATE stock")
            admin.run("ALTER DATABASE caseopt SET session_preload_libraries = caseopt")
            # Stock keeps its parallel plans, but runs them without the time that workers take.
            admin.run("ALTER DATABASE stock SET max_parallel_workers = 0")
        with self.cluster.connect("caseopt") as db:
            db.run("CREATE EXTENSION caseopt")
            for name in ("halved", "stepped", "gapped", "defaulted", "year_from_may"):
                db.run(f"SELECT caseopt.register_monotonic('{name}'::regproc)")
            db.run("CHECKPOINT")
        return self

    def __exit__(self, *_: object) -> None:
        self._disconnect()
        self.cluster.remove()

    def run(self, script: str, explain_stock: bool = True) -> tuple[Outcome, Outcome]:
        """Stock's outcome and caseopt's. After a crash the server is started again."""
        stock, ours = self._run("stock", script, explain_stock), self._run("caseopt", script, True)
        # Some errors arise only in a worker.
        if ours.error and not ours.timed_out and not stock.error:
            stock = self._run("stock", script, explain_stock, max_parallel_workers=8)
        if stock.timed_out or ours.timed_out or str(stock.error) == str(ours.error):
            return stock, ours

        # With a range, as with another index, a LIMIT may stop the scan later than in stock.
        if ours.error and not stock.error and EXACT not in script and LIMIT.search(script):
            unlimited = self._run("stock", LIMIT.sub("", script), explain_stock)
            if str(unlimited.error) == str(ours.error):
                return unlimited, ours
        # Which of two errors comes first depends on the groups that wait on disk.
        if ours.error and stock.error and LEAST_MEMORY in script and "CaseAgg" in str(ours.plans):
            return self.run(script.replace(LEAST_MEMORY, "work_mem = '64MB'"), explain_stock)
        return stock, ours

    def _run(self, side: str, script: str, explain: bool, **settings: object) -> Outcome:
        name = f"{side} {settings}"
        try:
            if name not in self._connections:
                self._connections[name] = self.cluster.connect(side, settings=self.limit | settings)
            return compare.run(self._connections[name], script, explain)
        except ConnectionError:
            return Outcome(crash=self._recover())

    def _recover(self) -> str:
        """Returns what the log says about the crash."""
        self._disconnect()
        # The postmaster logs a crash and exits. It stays if only the connection ended.
        deadline = time.monotonic() + 5
        while (self.cluster.data / "postmaster.pid").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        self.cluster.stop("immediate")
        lines = self.cluster.log().splitlines()
        self.cluster.clear_log()
        self.cluster.start()
        return "\n".join([line for line in lines if CRASH.search(line)] or lines[-8:])

    def _disconnect(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _fill(self) -> None:
        with self.cluster.connect("remote") as db:
            db.run(schema.REMOTE)
        with self.cluster.connect("stock") as db:
            db.run(schema.local(installation().major))
            if installation().has_extension("postgres_fdw"):
                db.run(schema.foreign(str(self.cluster.directory), PORT, "remote", SUPERUSER))
                self.traits.add("foreign")
            if db.rows("SELECT FROM pg_collation WHERE collname = 'tr-x-icu'"):
                db.run(schema.COLLATED)
                self.traits.add("icu")
            db.run("GRANT ALL ON SCHEMA public TO visitor")
            db.run("GRANT ALL ON ALL TABLES IN SCHEMA public TO visitor")
            db.run("VACUUM (FREEZE, ANALYZE)")
