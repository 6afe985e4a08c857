"""make demo: each part of caseopt at work on a million rows, beside stock PostgreSQL."""

from __future__ import annotations

import textwrap

from bench.server import connect_caseopt, connect_stock, loaded_cluster
from bench.timing import executing, milliseconds, race
from scripts.client import Connection
from scripts.installation import CommandError, exit_with

ROWS = 1_000_000

TIMED = {
    "1. A filter on a function becomes a range, and uses the index": [
        "SELECT count(*), sum(fare) FROM trip WHERE floor(km) = 3",
        "SELECT count(*), sum(fare) FROM trip WHERE date_trunc('day', started) = '2024-03-10'",
    ],
    "2. CASE is evaluated a batch of rows at a time": [
        f"""SELECT CASE WHEN minutes < 10 AND km < 50 THEN 0
            WHEN minutes < 30 AND km < 200 THEN tip_cents + 100
            WHEN minutes < 90 OR weekday > 5 THEN tip_cents + 250
            ELSE tip_cents * 2 END AS bonus
FROM trip OFFSET {ROWS - 3}""",
        """SELECT city,
       sum(CASE WHEN minutes < 10 THEN fare ELSE 0 END) AS short,
       sum(CASE WHEN minutes BETWEEN 10 AND 60 THEN fare ELSE 0 END) AS medium,
       sum(CASE WHEN minutes > 60 THEN fare ELSE 0 END) AS long
FROM trip GROUP BY city""",
    ],
}
TYPED = "SELECT CASE WHEN weekday > 5 THEN fare END AS weekend_fare FROM trip"


def heading(text: str) -> None:
    print(f"\n{text}\n{'=' * len(text)}")


def show(query: str, sides: dict[str, Connection], outcomes: dict[str, str]) -> None:
    print(f"\n{query};")
    for side, db in sides.items():
        print(f"\n  {side}: {outcomes[side]}")
        print(textwrap.indent(db.plan(query), "    "), flush=True)


def show_times(query: str, sides: dict[str, Connection]) -> None:
    runs = race({side: executing(db, query) for side, db in sides.items()})
    show(query, sides, {side: f"{milliseconds(run.seconds)} ms" for side, run in runs.items()})
    before, after = runs.values()
    if sorted(before.rows, key=repr) != sorted(after.rows, key=repr):
        raise CommandError("the two results differ, which is a bug in caseopt")
    print(f"\n  The same rows, at {before.seconds / after.seconds:.1f} times the speed.")


def described_type(db: Connection, query: str) -> str:
    (column,) = db.prepare("", query)
    return f"{column.name} is " + db.text(f"SELECT format_type({column.type}, {column.typmod})")


def main() -> int:
    with (
        loaded_cluster(ROWS, "trips.sql") as cluster,
        connect_stock(cluster) as stock,
        connect_caseopt(cluster) as caseopt,
    ):
        sides = {"Without caseopt": stock, "With caseopt": caseopt}
        print(f"\nThe table trip has {ROWS:,} rows, and indexes on km and started.")
        for title, queries in TIMED.items():
            heading(title)
            for query in queries:
                show_times(query, sides)
        heading("3. CASE keeps the type of its column: fare is numeric(12,2)")
        show(TYPED, sides, {side: described_type(db, TYPED) for side, db in sides.items()})
    return 0


if __name__ == "__main__":
    exit_with(main)
