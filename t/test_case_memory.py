"""The memory and the buffer pins of the CASE nodes have bounds."""

import re

import harness

SETUP = """
    CREATE TABLE item AS SELECT id FROM generate_series(1, 3000) id;
    CREATE TABLE event (day int, k int) PARTITION BY LIST (day);
    DO $$ BEGIN FOR day IN 1..100 LOOP
        EXECUTE format('CREATE TABLE event_%s PARTITION OF event FOR VALUES IN (%1$s)', day);
    END LOOP; END $$;
    INSERT INTO event SELECT day, k FROM generate_series(1, 100) day, generate_series(1, 30) k;
    ANALYZE;
"""
LARGE = "repeat('x', 500000)"


class Memory(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.events = cls.database(SETUP)

    def check(self, sql, node, megabytes=20):
        """Stock's rows from a plan with `node`, in at most so much more memory."""
        rows, peak = {}, {}
        for enabled in ("off", "on"):
            db = self.events.connect(
                settings={
                    "caseopt.enabled": enabled,
                    "caseopt.case_min_rows": 0,
                    "client_min_messages": "log",
                    "jit": "off",
                    "log_statement_stats": "on",
                    "max_parallel_workers_per_gather": 0,
                }
            )
            rows[enabled] = db.rows(sql)
            peak[enabled] = int(re.search(r"(\d+) kB max resident", db.notices[-1].detail)[1])
        self.assertEqual(rows["on"], rows["off"])
        self.assertLess(peak["on"] - peak["off"], megabytes * 1024)
        self.assertIn(node, db.plan(sql))

    def test_many_arms_over_many_partitions(self):
        arms = " ".join(f"WHEN {n} THEN {n}.5" for n in range(2000))
        self.check(f"SELECT sum(CASE k {arms} END) FROM event", "CaseAgg")

    def test_steps_of_a_scan_for_each_partition(self):
        arms = " ".join(f"WHEN k * {n} + day < 0 THEN k + {n}" for n in range(200))
        sql = f"SELECT count(c) FROM (SELECT CASE {arms} END AS c FROM event OFFSET 0) q"
        self.check(sql, "CaseScan", megabytes=80)  # Keeping them all would take over 300.

    def test_arguments_that_a_filter_rejects_are_not_set_aside(self):
        """They were never computed, and would point into an earlier batch."""
        db = self.database("""
            CREATE TABLE note AS SELECT id, repeat('x', id % 90) AS body FROM generate_series(1, 20000) id;
            ANALYZE note""").connect(settings={"work_mem": "64kB", "enable_sort": "off"})
        db.run("BEGIN; SET caseopt.case_min_rows = 0")
        sql = """SELECT id % 5000, max(body || id) FILTER (WHERE id < 600 OR id % 97 = 0)
                 FROM note GROUP BY 1"""
        self.assertRegex(db.plan(sql, "ANALYZE"), r"(?s)CaseAgg.*Flushes: [1-9]")
        self.rows_as_in_stock(db, sql)

    def test_function_of_a_large_value(self):
        for value in (LARGE, f"(SELECT {LARGE})"):
            with self.subTest(value):
                self.check(
                    f"SELECT sum(CASE WHEN id < 1200 THEN length(right({value}, -id)) END) FROM item",
                    "CaseAgg",
                )

    def test_large_value_in_each_group(self):
        arms = " ".join(f"WHEN {n} THEN {LARGE} || {n}" for n in range(8))
        for value in (
            f"CASE WHEN id > 0 THEN {LARGE} END",
            f"CASE WHEN id > 0 THEN (SELECT {LARGE}) END",
            f"CASE id & 7 {arms} END",
        ):
            with self.subTest(value[:40]):
                sql = f"SELECT length(max({value})) FROM item WHERE id < 600 GROUP BY id % 300"
                self.check(sql, "CaseAgg", megabytes=40)

    def test_many_functions_of_a_middling_value(self):
        sums = ", ".join(
            f"sum(CASE WHEN id > 0 THEN length(right(repeat('x', 2000), -id % 9 - {n})) END)"
            for n in range(100)
        )
        self.check(f"SELECT {sums} FROM item WHERE id < 600", "CaseAgg")


class Pins(harness.TestCase):
    def test_joins_with_an_empty_side_leave_buffers_for_others(self):
        db = self.database().connect(settings={"temp_buffers": 1024})
        if self.major >= 17:
            db.run("SET io_combine_limit = 1; SET effective_io_concurrency = 0")
        db.run("CREATE TABLE kind AS SELECT k, k::text AS name FROM generate_series(1, 20) k")
        for n in range(70):
            db.run(f"""CREATE TEMP TABLE t{n} AS
                       SELECT id % 7 AS k, repeat('x', 300) FROM generate_series(1, 500) id""")
        db.run("ANALYZE; SET caseopt.case_min_rows = 0; SET enable_nestloop = off")
        join = "SELECT count(*) FROM t{} JOIN kind USING (k) WHERE name LIKE '%z%'"
        sql = " UNION ALL ".join(join.format(n) for n in range(70))
        self.assertEqual(db.plan(sql).count("CaseProbe"), 70)
        self.assertEqual(db.rows(sql), [("0",)] * 70)

    def test_stopped_scans_leave_buffers_for_others(self):
        db = self.database().connect(settings={"temp_buffers": 1024})
        if self.major >= 17:
            db.run("SET io_combine_limit = 1; SET effective_io_concurrency = 0")
        db.run("""
            CREATE TEMP TABLE scratch AS SELECT id, repeat('x', 200) FROM generate_series(1, 50000) id;
            ANALYZE scratch;
        """)
        ids = range(500, 50001, 500)
        scan = "(SELECT coalesce(id, 0) FROM scratch WHERE id = %s LIMIT 1)"
        sql = " UNION ALL ".join(scan % n for n in ids)
        self.assertEqual(db.plan(sql).count("CaseScan"), len(ids))
        self.assertEqual(db.rows(sql), [(str(n),) for n in ids])

        # The pins of scans that an error has ended are available again.
        def batches():
            plan = db.plan("SELECT coalesce(id, 0) FROM scratch", "ANALYZE")
            return re.search(r"Batches: (\d+)", plan)[1]

        before = batches()
        with self.assertSqlstate("22012"):
            db.run(f"{sql} UNION ALL SELECT 1 / (id - 1) FROM scratch")
        self.assertEqual(batches(), before)


if __name__ == "__main__":
    harness.main()
