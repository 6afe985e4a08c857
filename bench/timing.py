"""Times several ways to get one result, in turns, so that a drift in speed hits them alike."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from scripts.client import Connection, Row

SECONDS_EACH = 0.7
MOST_RUNS = 2000


class Run(NamedTuple):
    seconds: float
    rows: list[Row]


Contender = Callable[[], Run]


def timed(work: Callable[[], list[Row]]) -> Run:
    start = time.perf_counter()
    rows = work()
    return Run(time.perf_counter() - start, rows)


def executing(db: Connection, sql: str) -> Contender:
    """From sending the text to having the last row. What the statement writes is rolled back."""

    def run() -> Run:
        db.run("BEGIN")
        result = timed(lambda: db.rows(sql))
        db.run("ROLLBACK")
        return result

    return run


def analyzing(db: Connection, sql: str) -> Contender:
    """Parse and Describe alone, with no planning. The column names stand for the result."""
    return lambda: timed(lambda: [(column.name,) for column in db.prepare("", sql)])


def race(contenders: Mapping[str, Contender]) -> dict[str, Run]:
    """Each contender's median time, and the rows of its first run.

    The first run warms caches and is not counted, unless it alone uses up the contender's time.
    """
    first = {name: run() for name, run in contenders.items()}
    times = {name: [r.seconds] if r.seconds > SECONDS_EACH else [] for name, r in first.items()}
    for _ in range(MOST_RUNS):
        for name, run in contenders.items():
            if sum(times[name]) < SECONDS_EACH:
                times[name].append(run().seconds)
    return {name: Run(statistics.median(times[name]), first[name].rows) for name in contenders}


def milliseconds(seconds: float) -> str:
    return three_digits(seconds * 1000)


def three_digits(number: float) -> str:
    decimals = 0 if number >= 100 else 1 if number >= 10 else 2 if number >= 1 else 3
    return f"{number:,.{decimals}f}"
