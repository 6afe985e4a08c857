"""caseopt leaves no trace that an operator sees: no audit entry, lock wait or warning."""

import features
import harness


class Audit(features.TestCase):
    needs = ["pgaudit"]
    AUDITED = {
        "pgaudit.log": "all",
        "pgaudit.log_relation": "on",
        "pgaudit.log_client": "on",
        "pgaudit.log_level": "notice",
    }

    def entries(self, database, enabled):
        """The class, command, object type and object of each entry."""
        db = database.connect(settings={**self.AUDITED, "caseopt.enabled": enabled})
        for name, query in features.QUERIES.items():
            db.run(query.sql)
            db.prepare(name, query.sql)
            db.execute(name)
            db.execute(name)
        db.run("SELECT caseopt.type_of(1)")
        return [tuple(notice.message.split(",")[3:7]) for notice in db.notices]

    def test_entries_are_those_of_the_query(self):
        answers = self.stock_answers()
        for order in ("caseopt,pgaudit", "pgaudit,caseopt"):
            with self.subTest(order):
                cluster = self.cluster({"shared_preload_libraries": order})
                database = self.database(features.SETUP, cluster=cluster)
                self.assertQueries(database.connect(), answers, rewritten=True)
                entries = self.entries(database, "on")
                self.assertEqual(entries, self.entries(database, "off"))
                self.assertIn(("READ", "SELECT", "TABLE", "public.item"), entries)
                self.assertIn(("FUNCTION", "EXECUTE", "FUNCTION", "caseopt.type_of"), entries)


class Quiet(harness.TestCase):
    def test_create_view_waits_for_no_other_lock(self):
        database = self.database("""
            CREATE TABLE sale (k int, price numeric(12,2)) PARTITION BY LIST (k);
            CREATE TABLE sale_1 PARTITION OF sale FOR VALUES IN (1);
            CREATE INDEX by_price ON sale_1 (COALESCE(price, 0.00));
            CREATE VIEW lower AS TABLE sale;
            CREATE VIEW upper AS TABLE lower;
        """)
        db = database.connect(settings={"caseopt.keep_typmod": "on", "lock_timeout": "10s"})
        maintenance = database.connect()
        for work in ("REINDEX INDEX by_price", "LOCK sale_1", "LOCK lower"):
            with self.subTest(work):
                maintenance.run(f"BEGIN; {work}")
                db.run("""CREATE VIEW v AS
                    SELECT CASE WHEN k = 1 THEN price END, COALESCE(price, 0.00) FROM upper""")
                maintenance.run("ROLLBACK")
                typmods = [column.typmod for column in db.run("TABLE v").columns]
                self.assertEqual(typmods, [features.NUMERIC_12_2, -1])
                db.run("DROP VIEW v")

    def test_planning_inside_a_parallel_statement_that_writes(self):
        db = self.database(f"""{features.SETUP}
            CREATE TABLE day AS SELECT date '2024-01-05' + n AS day, n FROM generate_series(1, 3) n;
            ANALYZE day;
            CREATE FUNCTION sold_on(int) RETURNS bigint STABLE PARALLEL RESTRICTED LANGUAGE plpgsql
            AS 'BEGIN RETURN (SELECT count(*) FROM day JOIN item ON sold::date = day WHERE n = $1); END';
        """).connect()
        db.run("""SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
            SET min_parallel_table_scan_size = 0; SET enable_indexscan = off; SET enable_bitmapscan = off""")
        report = "CREATE TABLE report AS SELECT sold_on(id) FROM item WHERE id + 0 IN (1, 2)"
        self.assertIn("Gather", db.plan(report))
        db.run(report)
        self.assertEqual(db.notices, [])
        self.assertEqual(db.rows("TABLE report"), [("24",), ("24",)])


class Decisions(features.TestCase):
    def test_logging_changes_no_plan(self):
        database = self.database(features.SETUP)
        quiet = database.connect()
        logged = database.connect(settings={"caseopt.log_rewrites": "on"})
        keys = " ".join(f"WHEN kind IN ({n}, {n + 100}, {n + 200}) THEN {n}" for n in range(30))
        lookup = f"SELECT CASE {keys} END FROM item WHERE id = 7"
        for sql in (lookup, *(query.sql for query in features.QUERIES.values())):
            self.assertEqual(logged.plan(sql, "VERBOSE"), quiet.plan(sql, "VERBOSE"))
        self.assertEqual(
            quiet.rows(f"SELECT applied, detail FROM caseopt.explain('{lookup}')"),
            [("f", "the query looks up a single row")],
        )

    def test_explain_sees_the_query_as_a_client_sends_it(self):
        db = self.database(features.SETUP).connect(
            settings={
                "caseopt.log_rewrites": "on",
                "caseopt.pad_literals": "on",
                "client_min_messages": "log",
            }
        )
        for sql in ("SELECT COALESCE(price, 0) FROM item", features.QUERIES["range"].sql):
            db.notices.clear()
            db.plan(sql)
            logged = [(notice.detail,) for notice in db.notices]
            self.assertNotEqual(logged, [])
            self.assertEqual(db.rows(f"SELECT detail FROM caseopt.explain('{sql}')"), logged)


if __name__ == "__main__":
    harness.main()
