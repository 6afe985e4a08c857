"""make stress: generated queries during writes, VACUUM, DDL and cancels, with a hot standby.

The writers only move rows, so every snapshot has the contents of the untouched twin database,
which stays the oracle.
"""

from __future__ import annotations

import argparse
import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from scripts.client import SqlError
from scripts.cluster import Cluster
from scripts.installation import exit_with
from soak import compare, schema
from soak.rules import GRAMMAR
from soak.twins import SETTINGS, Twins

BUSY_SERVER = {
    **SETTINGS,
    "shared_preload_libraries": "caseopt",
    "caseopt.track": "on",
    "deadlock_timeout": "100ms",
    "hot_standby_feedback": "on",
    "max_standby_streaming_delay": -1,
}
TABLES = [*schema.INDEXES, "wide", "wide_parts", "moments", "moments_parts", "moments_required"]
# A deadlock, a cancel, and a write on the standby.
EXPECTED_ERRORS = ("40P01", compare.TIMEOUT, "25006")
MEMORY = "SELECT sum(used_bytes) FROM pg_backend_memory_contexts"
ALLOWED_GROWTH = 2**20  # The catalog caches may still be filling.


class Reader:
    """One connection that lasts for the whole run, and its oracle."""

    def __init__(self, name: str, server: Cluster, twins: Twins) -> None:
        self.name = name
        self.traits = twins.traits
        self.stock = twins.cluster.connect("stock", settings=twins.limit)
        self.ours = server.connect("caseopt", settings=twins.limit)
        self.tally: Counter[str] = Counter()
        self.memory: list[int] = []

    def read(self, seed: int, time_left: Callable[[], bool]) -> None:
        for number in itertools.takewhile(lambda _: time_left(), itertools.count()):
            script = GRAMMAR.grow("script", f"{seed}/{self.name}/{number}", self.traits).sql
            # Stock PostgreSQL grows with each function and row type that it has seen.
            if "CREATE " not in script:
                self.tally.update(["queries", self._check(script)])
            if number % 20 == 0:
                ((used,),) = compare.persist(self.ours, MEMORY).rows
                self.memory.append(int(used or 0))

    def growth(self) -> int:
        """In the second half of the run."""
        tenth = len(self.memory) // 10 + 1
        return min(self.memory[-tenth:]) - min(self.memory[len(self.memory) // 2 :][:tenth])

    def _check(self, script: str) -> str:
        stock, ours = compare.run(self.stock, script, explain=False), compare.run(self.ours, script)
        if (error := ours.error) and (
            error.sqlstate in EXPECTED_ERRORS or error.message == compare.FORWARD_ONLY
        ):
            return "interrupted"
        if compare.EXACT in script or "TABLESAMPLE" in script:  # Where the rows lie matters.
            return "only run"
        if found := compare.difference(script, stock, ours):
            print(f"-- {self.name}: {found.kind}\n{found.detail[:1500]}\n{script};\n", flush=True)
            return "differences"
        return "compared"


def writes(chance: random.Random) -> Iterator[str]:
    while True:
        table, rows = chance.choice(TABLES), f"id % 7 = {chance.randrange(7)}"
        yield chance.choice(
            [
                f"WITH gone AS (DELETE FROM {table} WHERE {rows} RETURNING *)"
                f" INSERT INTO {table} TABLE gone",
                f"UPDATE {table} SET k = k WHERE {rows}",
                f"BEGIN; UPDATE {table} SET n = 77 WHERE {rows}; SELECT pg_sleep(0.01); ROLLBACK",
            ]
        )


def maintenance(chance: random.Random) -> Iterator[str]:
    while True:
        table, column = chance.choice(TABLES), chance.choice(["ts", "d", "x", "n", "k", "s"])
        yield from chance.choice(
            [
                [f"VACUUM {table}"],
                [f"VACUUM (FREEZE, ANALYZE) {table}"],
                [f"VACUUM FULL {table}"],
                [f"REINDEX TABLE {table}"],
                [f"ALTER TABLE {table} ALTER {column} SET STATISTICS {chance.randrange(200)}"],
                ["DROP INDEX IF EXISTS passing", f"CREATE INDEX passing ON {table} ({column})"],
                ["SELECT caseopt.register_monotonic('halved'::regproc)"],
                [
                    "SELECT count(*) FROM caseopt.statements, caseopt.advice",
                    "SELECT caseopt.reset()",
                ],
            ]
        )


def disturb(server: Cluster, statements: Iterator[str], time_left: Callable[[], bool]) -> int:
    """Returns how many of the statements succeeded."""
    done = 0
    with server.connect("caseopt") as db:
        for sql in itertools.takewhile(lambda _: time_left(), statements):
            try:
                db.run(sql)
                done += 1
            except SqlError as error:
                if error.sqlstate not in EXPECTED_ERRORS:
                    raise
                db.run("ROLLBACK")
            time.sleep(0.1)
    return done


def stress(twins: Twins, standby: Cluster, seed: int, seconds: float) -> bool:
    """Prints what happened, and returns whether all was well."""
    readers = [Reader(f"reader {n}", twins.cluster, twins) for n in (1, 2)]
    readers.append(Reader("standby reader", standby, twins))
    deadline = time.monotonic() + seconds

    def time_left() -> bool:
        return time.monotonic() < deadline

    with ThreadPoolExecutor(len(readers) + 2) as pool:
        reading = [pool.submit(reader.read, seed, time_left) for reader in readers]
        disturbing = [
            pool.submit(disturb, twins.cluster, statements(random.Random(seed)), time_left)
            for statements in (writes, maintenance)
        ]
        try:
            while not any(job.done() for job in reading) and not any(d.done() for d in disturbing):
                time.sleep(0.3)
                random.choice(readers).ours.cancel()
        finally:
            deadline = 0

    twins.cluster.check_log()
    standby.check_log()
    print(f"{disturbing[0].result()} writes, {disturbing[1].result()} maintenance commands")
    for reader, job in zip(readers, reading):
        job.result()
        counts = ", ".join(f"{count} {name}" for name, count in reader.tally.most_common())
        print(f"{reader.name}: {counts}; grew {reader.growth() // 1024} kB")
    return not any(r.tally["differences"] or r.growth() > ALLOWED_GROWTH for r in readers)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m soak.stress", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: any")
    parser.add_argument("--minutes", type=float, default=60, help="default: 60")
    options = parser.parse_args()

    with Twins(BUSY_SERVER, "500ms") as twins, Cluster(BUSY_SERVER, twins.cluster) as standby:
        print(f"{twins.cluster.installation.version}, seed {options.seed}\n", flush=True)
        return 0 if stress(twins, standby, options.seed, 60 * options.minutes) else 1


if __name__ == "__main__":
    exit_with(main)
