"""A table with a query for each part of caseopt, for tests of how the parts fare together."""

from typing import NamedTuple

import harness

SETUP = """
    CREATE TABLE item AS
    SELECT id, id % 50 AS kind, id / 7.0::float8 AS weight, (id % 997)::numeric(12,2) AS price,
           timestamptz '2024-01-01 00:00Z' + id * interval '1 hour' AS sold
    FROM generate_series(1, 12000) id;
    ALTER TABLE item ADD PRIMARY KEY (id);
    CREATE INDEX ON item (weight);
    CREATE INDEX ON item (sold);
    ANALYZE item;
    GRANT SELECT ON item TO PUBLIC;
"""


class Query(NamedTuple):
    sql: str  # Returns one integer.
    mark: str  # Matches the verbose plan only when caseopt has changed it.


_KEYS = " ".join(f"WHEN {n} THEN {n * n}" for n in range(60))

QUERIES = {
    "range": Query(
        "SELECT sum(id) AS n FROM item WHERE floor(weight) = 30", r"Index Cond: .*weight >="
    ),
    "run-time range": Query(
        "SELECT sum(id) AS n FROM item WHERE sold::date = (SELECT date '2024-03-10')",
        r"Index Cond: .*sold >",
    ),
    "scan": Query(
        "SELECT CASE WHEN kind < 10 THEN id WHEN kind < 30 THEN id + kind ELSE 0 END AS n"
        " FROM item OFFSET 11999",
        r"CaseScan",
    ),
    "aggregate": Query(
        "SELECT sum(CASE WHEN kind < 10 THEN id WHEN kind < 30 THEN 1 END) AS n FROM item",
        r"CaseAgg",
    ),
    "lookup": Query(
        f"SELECT id AS n FROM item WHERE CASE kind {_KEYS} END + id > 9000 OFFSET 3000 LIMIT 1",
        r"caseopt\.case_",
    ),
}

TYPED = "SELECT CASE WHEN kind > 1 THEN price END AS price FROM item WHERE id = 7"
NUMERIC_12_2 = (12 << 16 | 2) + 4


class TestCase(harness.TestCase):
    @classmethod
    def stock_answers(cls):
        db = cls.database(SETUP, caseopt=False).connect()
        return {name: db.value(query.sql) for name, query in QUERIES.items()}

    def assertQueries(self, db, answers, *, rewritten):
        for name, query in QUERIES.items():
            with self.subTest(name):
                self.assertEqual(db.value(query.sql), answers[name])
                check = self.assertRegex if rewritten else self.assertNotRegex
                check(db.plan(query.sql, "VERBOSE, COSTS OFF"), query.mark)
