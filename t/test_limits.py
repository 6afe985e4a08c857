"""Memory over a long-lived connection, and very large queries. make bench has their times."""

import re

import features
import harness


class LongLivedConnection(features.TestCase):
    def test_memory_is_flat_over_100000_planned_queries(self):
        db = self.database(features.SETUP).connect(settings={"caseopt.case_min_rows": 0})
        db.run("""
            CREATE TABLE few AS SELECT * FROM item LIMIT 5;
            ANALYZE few;
            CREATE TABLE template (sql text);
            CREATE PROCEDURE run_each(first int, last int) LANGUAGE plpgsql AS $$
            DECLARE
                templates text[] := ARRAY(TABLE template);
            BEGIN
                FOR n IN first..last LOOP
                    EXECUTE format(templates[1 + n % cardinality(templates)], n);
                END LOOP;
            END $$
        """)
        keys = " ".join(f"WHEN {n} THEN {n * n}" for n in range(24))
        templates = {
            "SELECT id FROM item WHERE floor(weight) = %s": "weight >=",
            "SELECT id FROM item WHERE sold::date = (SELECT date '2024-01-01' + %s)": "sold >",
            "SELECT CASE WHEN id < %s THEN price END FROM few": "CaseScan",
            "SELECT kind, sum(CASE WHEN id < %s THEN price END) FROM few GROUP BY 1": "CaseAgg",
            f"SELECT id FROM few WHERE CASE kind {keys} END > %s": "",
        }
        db.prepare("add", "INSERT INTO template VALUES ($1)")
        for sql, mark in templates.items():
            self.assertIn(mark, db.plan(sql % 1))
            db.execute("add", sql)

        def memory_after(thousands):
            for k in thousands:
                db.run(f"CALL run_each({k * 1000}, {k * 1000 + 999})")
            return int(db.value("SELECT sum(used_bytes) FROM pg_backend_memory_contexts"))

        memory_after([0])
        warm = memory_after([1])
        # The smallest allocation, leaked by one of the five, would come to 320 kB.
        self.assertLess(memory_after(range(2, 102)) - warm, 64 * 1024)


class LargeQueries(features.TestCase):
    def check(self, sql, mark, setup=""):
        """Stock's rows, from a plan that matches `mark`, in under three times stock's memory."""
        database = self.database(features.SETUP + setup)
        rows, peak = {}, {}
        for enabled in ("off", "on"):
            settings = {"caseopt.enabled": enabled, "jit": enabled, "client_min_messages": "log"}
            db = database.connect(
                settings={**settings, "caseopt.case_min_rows": 0, "log_statement_stats": "on"}
            )
            rows[enabled] = db.rows(sql)
            peak[enabled] = int(re.search(r"(\d+) kB max resident", db.notices[-1].detail)[1])
        self.assertEqual(rows["on"], rows["off"])
        self.assertNotIn(rows["on"], ([], [(None,)]))
        self.assertLess(peak["on"], 3 * peak["off"])
        self.assertTrue(re.search(mark, db.plan(sql, "VERBOSE, COSTS OFF")), f"no {mark} in plan")

    def test_100000_constant_keys(self):
        arms = " ".join(f"WHEN id * 999 = {n} THEN {n % 7} + kind" for n in range(100_000))
        sql = f"SELECT id, CASE {arms} END FROM item WHERE id <= 110 ORDER BY id"
        self.check(sql, r"caseopt\.case_|CaseScan")

    def test_100000_range_arms_are_left_to_stock(self):
        arms = " ".join(f"WHEN id < {n} THEN {n % 7}" for n in range(100_000))
        self.check(
            f"SELECT sum(CASE {arms} END) FROM item WHERE kind = 1 AND id < 3000", "^Aggregate"
        )

    def test_100000_values_in_a_list(self):
        values = ", ".join(str(3 * n) for n in range(500, 100_500))
        self.check(f"SELECT sum(id) FROM item WHERE floor(weight) IN ({values})", "weight >=")

    PARTITIONS = """
        CREATE TABLE reading (day date, level int) PARTITION BY RANGE (day);
        DO $$ BEGIN FOR n IN 0..999 LOOP
            EXECUTE format('CREATE TABLE reading_%s PARTITION OF reading FOR VALUES FROM (%L) TO (%L)',
                           n, date '2000-01-01' + 10 * n, date '2000-01-11' + 10 * n);
        END LOOP; END $$;
        INSERT INTO reading SELECT date '2000-01-01' + n, n % 100 FROM generate_series(0, 9999) n;
        ANALYZE reading;
    """

    def test_1000_partitions(self):
        sql = """
            SELECT sum(CASE WHEN level < 50 THEN level END) FROM reading
            UNION ALL SELECT sum(level) FROM reading WHERE extract(year FROM day) >= 2001
        """
        # The second scan begins at the partition that holds the first day of 2001.
        self.check(sql, r"(?s)CaseAgg.*reading_999 (?!.*reading_35 ).*reading_36 ", self.PARTITIONS)


if __name__ == "__main__":
    harness.main()
