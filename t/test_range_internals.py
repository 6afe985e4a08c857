"""The server's routines that ranges lean on without a hook. Each test fails if one changes."""

import harness

SETUP = """
    CREATE TABLE ev AS
    SELECT i AS id, timestamptz '2024-01-01 00:00Z' + i * interval '10 min' AS ts
    FROM generate_series(1, 20000) i;
    CREATE INDEX ON ev (ts);
    CREATE TABLE days AS SELECT date '2024-01-05' + i AS day FROM generate_series(1, 20) i;
    CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM ev WHERE id > 0;
    CREATE TABLE tree (LIKE ev) PARTITION BY HASH (id);
    CREATE TABLE branch PARTITION OF tree FOR VALUES WITH (MODULUS 1, REMAINDER 0)
        PARTITION BY RANGE (ts);
    CREATE TABLE early PARTITION OF branch FOR VALUES FROM (MINVALUE) TO ('2024-02-01 00:00Z');
    CREATE TABLE late PARTITION OF branch FOR VALUES FROM ('2024-02-01 00:00Z') TO (MAXVALUE);
    ANALYZE;
"""
DAY = "ts::date = '2024-01-10'"


class Internals(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.home = cls.database(SETUP)

    def setUp(self):
        self.db = self.home.connect(settings={"TimeZone": "UTC"})

    def logged_plan(self, action):
        """The plan that a statement really ran with: EXPLAIN itself is planned another way."""
        self.db.run("""LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0;
                       SET auto_explain.log_level = notice; BEGIN""")
        self.db.notices.clear()
        action()
        self.db.run("COMMIT")
        return "".join(map(str, self.db.notices))

    def test_exec_simple_query_passes_the_message(self):
        plan = self.logged_plan(lambda: self.db.run(f"SELECT * FROM ev WHERE {DAY}"))
        self.assertIn("ts >= '2024-01-10 00:00:00+00'", plan)

    def test_the_plan_cache_passes_a_copy(self):
        self.db.run(f"PREPARE q AS SELECT * FROM ev WHERE {DAY}")
        self.assertIn("lower_bound", self.db.plan("EXECUTE q"))

    def test_set_plain_rel_pathlist_has_no_other_paths(self):
        """Only the first table of a query has its paths built again."""
        self.db.run("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
        for node, where in {
            "Tid Scan": "ctid = '(0,1)'",
            "Tid Range Scan": "ctid < '(1,0)'",
            "Index Scan": "ts < '2024-01-02'",
            "Parallel Seq Scan": "id::text LIKE '%7777%'",
        }.items():
            with self.subTest(node):
                plan = self.db.plan(f"SELECT * FROM ev WHERE id::numeric > 0 AND {where}")
                self.assertIn(node, plan)
                self.assertIn("(id >= 1)", plan)

    def test_create_join_clause_keeps_nothing_of_ours(self):
        """The plan would show our clause, whose sides are the other way round."""
        self.db.run("""CREATE TEMP TABLE t AS TABLE ev; CREATE INDEX ON t (id); ANALYZE t;
                       SET enable_hashjoin = off; SET enable_mergejoin = off""")
        query = "SELECT * FROM days a, days b, t WHERE ts::date = b.day AND a.day = b.day"
        plan = self.db.plan(query)
        self.db.run("SET caseopt.enabled = off")
        self.assertEqual(plan, self.db.plan(query))

    def test_cost_index_calls_the_estimator_of_the_index(self):
        """A ninth of the table for each day would lose to a hash join."""
        plan = self.db.plan("SELECT * FROM days JOIN ev ON ts::date = day")
        self.assertRegex(plan, r"(?s)^Nested Loop.*Index Cond")

    def test_apply_child_basequals_copies_the_security_level(self):
        self.db.run("BEGIN")
        plan = self.db.plan(f"SELECT * FROM tree WHERE {DAY}")
        self.assertEqual(plan.count("ts >="), 1, plan)
        locked = self.db.rows(
            "SELECT relation::regclass FROM pg_locks WHERE pid = pg_backend_pid()"
        )
        self.assertIn(("early",), locked)
        self.assertNotIn(("late",), locked)

    def test_set_subquery_pathlist_copies_the_query_id(self):
        plan = self.db.plan(f"SELECT * FROM barred WHERE {DAY}")
        self.assertRegex(plan, r"(?s)^Subquery Scan.*Index Cond")


class Wrapped(harness.TestCase):
    def test_a_neighbour_sees_the_ranges_whenever_it_was_loaded(self):
        self.install("t/wrapping_scan")
        home = self.database(SETUP)
        query = "SELECT * FROM ev WHERE ts::date = (SELECT date '2024-01-10')"
        for libraries in ("caseopt,wrapping_scan", "wrapping_scan,caseopt"):
            with self.subTest(libraries):
                db = home.connect(settings={"session_preload_libraries": libraries})
                self.assertRegex(db.plan(query), r"(?s)Wrapping.*Index Cond")
                self.assertEqual(len(db.rows(query)), 144)


if __name__ == "__main__":
    harness.main()
