"""A volatile function runs for the rows that it does in stock, also inside a correlated subquery."""

import harness

SETUP = """
    CREATE TABLE ev AS SELECT i AS id, timestamp '2024-01-01' + i * interval '1 hour' AS ts, i % 3 AS k
    FROM generate_series(1, 10000) i;
    CREATE INDEX ON ev (ts);
    CREATE INDEX ON ev (k);
    CREATE SEQUENCE calls;
"""
VOLATILE = "nextval('calls')"
DAY = "date_trunc('day', ts) = '2024-03-01'"


class CorrelatedSubquery(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.db = cls.database(SETUP).connect()
        cls.db.run("VACUUM ANALYZE")

    def check(self, query, fast_path, view=None):
        """{} stands for the subquery. With a constant in it, the plan has the fast path."""
        for value in ("1", VOLATILE):
            self.db.run("BEGIN")
            try:
                subquery = f"(SELECT {value} + ev.id * 0)"
                if view:
                    self.db.run(f"CREATE VIEW v WITH (security_barrier) AS {view.format(subquery)}")
                sql = query.format(subquery)
                plan = self.db.plan(sql)
                self.assertEqual(fast_path in plan, value != VOLATILE, plan)
                self.rows_as_in_stock(self.db, f"SELECT setval('calls', 1); {sql}")
            finally:
                self.db.run("ROLLBACK")

    def test_skipping(self):
        self.addCleanup(self.db.run, "RESET enable_seqscan")
        self.db.run("SET enable_seqscan = off")
        self.check("SELECT DISTINCT ON (k) k, {} FROM ev ORDER BY k", "IndexSkip")
        self.check("SELECT k FROM ev WHERE {} < 9000 GROUP BY 1 ORDER BY 1", "IndexSkip")

    def test_range_in_a_barrier_view(self):
        self.check(f"SELECT n FROM v WHERE {DAY}", "Index Cond", "SELECT ts, {} AS n FROM ev")
        self.check(f"SELECT ts FROM v WHERE {DAY}", "Index Cond", "SELECT ts FROM ev WHERE {} < 99")

    def test_range_from_a_disjunction(self):
        self.check(
            f"SELECT id FROM ev WHERE ({{}} % 3 = 1 AND {DAY}) OR ts::date = '2024-04-01'",
            "Index Cond",
        )

    def test_order_of_hashed_groups(self):
        self.addCleanup(self.db.run, "ROLLBACK")
        self.db.run("BEGIN")
        total = "sum(CASE WHEN id > 5 THEN 1 END)"
        for query in (
            f"SELECT k, {total}, (SELECT {VOLATILE} + k * 0) FROM ev GROUP BY k",
            f"SELECT *, {VOLATILE} FROM (SELECT k, {total} FROM ev GROUP BY k) groups",
        ):
            with self.subTest(query):
                self.assertIn("CaseAgg", self.db.plan(query))
                self.rows_as_in_stock(self.db, f"SELECT setval('calls', 1); {query}")

    def test_call_that_is_also_a_sort_key(self):
        case = f"CASE WHEN {VOLATILE} > 0 THEN k::numeric(5, 2) END"
        call = f"caseopt.type_of({case})"
        self.assertEqual(self.db.value(f"SELECT {call} FROM ev LIMIT 1"), "numeric(5,2)")
        for query in (
            f"SELECT {call}, length({call}) FROM ev ORDER BY 1",
            f"SELECT length({call}), rank() OVER (ORDER BY {call}) FROM ev",
        ):
            with self.subTest(query):
                self.db.run(f"SELECT setval('calls', 1, false); {query}")
                self.assertEqual(self.db.value("SELECT currval('calls')"), "10000")

    def test_implied_filter(self):
        self.check(
            "SELECT count(*) FILTER (WHERE ts = '2024-03-01') FROM ev WHERE {} < 99", "Index Cond"
        )

    def test_hashing_for_sorting(self):
        self.addCleanup(self.db.run, "RESET work_mem")
        self.db.run("SET work_mem = '64kB'")
        self.check(
            "SELECT extract(dow FROM ts), sum({}) FROM ev GROUP BY 1 ORDER BY 1", "HashAggregate"
        )


if __name__ == "__main__":
    harness.main()
