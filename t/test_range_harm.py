"""Ranges that could make a plan worse, or planning slow. make bench has their times."""

import re

import harness

SETUP = """
    CREATE TABLE sale AS
    SELECT i AS id, date '2023-01-01' + i / 100 AS day, (hashint4(i) & 1023)::float8 AS x,
           i % 2000 AS buyer, i * 7919 % 1000 < 20 AS open, repeat('x', 40) AS pad
    FROM generate_series(0, 72999) i;
    ALTER TABLE sale ADD PRIMARY KEY (id);
    CREATE INDEX ON sale (day);
    CREATE INDEX ON sale (x);
    CREATE INDEX ON sale (open);
    CREATE TABLE unindexed AS TABLE sale;
    CREATE TABLE part (LIKE sale) PARTITION BY RANGE (day);
    CREATE TABLE part_2023 PARTITION OF part FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
    CREATE TABLE part_2024 (pad text, open bool, buyer int, x float8, day date, id int);
    ALTER TABLE part_2024 ALTER id SET NOT NULL;
    ALTER TABLE part ATTACH PARTITION part_2024 FOR VALUES FROM ('2024-01-01') TO (MAXVALUE);
    INSERT INTO part SELECT * FROM sale;
    CREATE INDEX ON part (day);
    CREATE TABLE period AS
    SELECT i AS buyer, date '2023-01-01' + i AS first, date '2024-12-31' - i AS last,
           2023 + i % 2 AS year
    FROM generate_series(1, 40) i;
    CREATE TABLE many (LIKE sale) PARTITION BY HASH (id);
    DO $$ BEGIN FOR n IN 0..199 LOOP
        EXECUTE format('CREATE TABLE many_%s PARTITION OF many'
                       ' FOR VALUES WITH (MODULUS 200, REMAINDER %1$s)', n);
    END LOOP; END $$;
    CREATE INDEX ON many (day);
    ANALYZE;
"""
ANALYZE = "ANALYZE, COSTS OFF, TIMING OFF"
OVER_BUDGET = "its range would make planning the statement too slow"


class Harm(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.db = cls.database(SETUP).connect(settings={"jit": "off"})

    def setUp(self):
        self.db.run("BEGIN; SET LOCAL plan_cache_mode = force_generic_plan")
        self.addCleanup(self.db.run, "ROLLBACK; DEALLOCATE ALL")

    def plan(self, query):
        """What ran, once its rows have proved to be stock's."""
        self.assertTrue(self.rows_as_in_stock(self.db, query))
        return self.db.plan(query, ANALYZE)

    def estimate(self, query):
        return int(re.search(r"rows=(\d+)", self.db.plan(query, "COSTS"))[1])

    def details(self, query):
        return [row[0] for row in self.db.rows(f"SELECT detail FROM caseopt.explain($${query}$$)")]

    def test_a_limit_takes_no_new_gamble(self):
        query = (
            "SELECT * FROM sale WHERE extract(year FROM day) = 2024 AND open ORDER BY id LIMIT 5"
        )
        self.assertNotIn("sale_pkey", self.plan(query))
        by_hand = query.replace("extract(year FROM day) = 2024", "day >= '2024-01-01'")
        self.assertIn("sale_pkey", self.plan(by_hand))

    def test_a_limit_keeps_the_gamble_that_stock_takes(self):
        query = "SELECT * FROM sale WHERE extract(year FROM day) = 2024 ORDER BY id DESC LIMIT 5"
        self.assertRegex(self.plan(query), r"sale_pkey.*\n.*day >= '2024-01-01'")

    def test_a_range_past_the_statistics_is_not_one_row(self):
        month = "SELECT * FROM unindexed WHERE date_trunc('month', day) = "
        self.assertEqual(self.estimate(f"{month} '2025-03-01'"), 365)
        self.assertAlmostEqual(self.estimate(f"{month} '2024-03-01'"), 3100, delta=500)

    def test_a_join_hears_of_more_rows_only_if_it_could_get_ranges(self):
        query = """SELECT FROM unindexed s LEFT JOIN generate_series(1, 1) n ON {}
                   WHERE date_trunc('year', day) = '2024-01-01'"""
        self.assertEqual(self.estimate(query.format("n = id")), 365)
        self.assertAlmostEqual(self.estimate(query.format("n / 2 = id")), 36500, delta=2000)

    def test_no_bounds_where_an_index_leaves_few_rows(self):
        query = "SELECT pad FROM sale WHERE {} AND floor(x) > (SELECT 3)"
        self.assertRegex(
            self.details(query.format("id = 7"))[0], "^another filter leaves only a few"
        )
        self.assertRegex(self.details(query.format("day = '2024-01-01'"))[0], "^kept as a recheck")

    def test_no_periods_where_an_index_leaves_few_rows(self):
        self.db.run("CREATE INDEX ON sale (buyer)")
        query = "SELECT pad FROM sale WHERE {} AND day BETWEEN '2023-02-01' AND '2023-02-28'"
        query += " AND extract(dow FROM day) = 1"
        self.assertRegex(self.details(query.format("buyer = 7"))[0], "^another filter leaves")
        self.assertIn("2023-02-06", self.plan(query.format("NOT open")))

    def test_no_node_over_many_small_partitions(self):
        query = "SELECT sum(CASE WHEN open THEN id END) FROM many"
        self.db.run("INSERT INTO many SELECT * FROM sale WHERE id < 5000; ANALYZE many")
        self.assertNotIn("CaseAgg", self.plan(query))
        self.db.run("INSERT INTO many TABLE sale; ANALYZE many")
        self.assertIn("CaseAgg", self.plan(query))

    def test_a_wide_join_range_is_not_taken_for_narrow(self):
        for table, test in [
            ("sale", "s.day + 1 BETWEEN first AND last"),
            ("sale", "extract(year FROM s.day) = year"),
            ("part", "extract(year FROM s.day) = year"),
        ]:
            with self.subTest(f"{table}: {test}"):
                query = f"SELECT count(pad) FROM period p JOIN {table} s USING (buyer) WHERE {test}"
                self.assertIn("Hash Join", self.plan(query))

    def test_a_narrow_join_range_on_partitions(self):
        query = "SELECT count(pad) FROM period p JOIN part s ON s.day + 1 = first WHERE p.buyer < 9"
        self.assertRegex(self.plan(query), r"(?s)Nested Loop.*Index Cond")

    def test_the_width_of_a_parameter_is_judged_at_run_time(self):
        self.db.run("""PREPARE q(float8, float8) AS
                       SELECT id + 1, pad FROM sale WHERE floor(x) BETWEEN $1 AND $2""")
        self.assertRegex(self.plan("EXECUTE q(5, 9)"), r"Seq Scan on sale \(never executed")
        self.assertRegex(self.plan("EXECUTE q(5, 999)"), r"Heap Scan on sale \(never executed")
        self.db.run("SET LOCAL caseopt.enable_range_choice = off")
        self.assertNotIn("RangeChoice", self.plan("EXECUTE q(5, 9)"))

    def test_it_is_judged_for_each_outer_row(self):
        plan = self.plan("""SELECT (SELECT count(pad) FROM sale WHERE floor(x) BETWEEN 0 AND top)
                            FROM (VALUES (3), (900), (4), (NULL)) v(top)""")
        self.assertRegex(
            plan, r"(?s)Heap Scan on sale [^\n]*loops=3.*Seq Scan on sale [^\n]*loops=1"
        )

    def test_the_chosen_scan_is_read_by_the_batch(self):
        self.db.run("""PREPARE q(float8, float8) AS
                       SELECT count(pad), sum(id) FROM sale WHERE floor(x) BETWEEN $1 AND $2;
                       PREPARE j(float8, float8) AS
                       SELECT count(pad), max(first) FROM sale JOIN period USING (buyer)
                       WHERE floor(x) BETWEEN $1 AND $2""")
        for name, reader in [("q", "CaseAgg"), ("j", "CaseProbe")]:
            for top, unused in [(9, "Seq"), (999, "Heap")]:
                with self.subTest(f"{name}, {top}"):
                    self.assertRegex(
                        self.plan(f"EXECUTE {name}(5, {top})"),
                        rf"(?s){reader}.*RangeChoice.*{unused} Scan on sale \(never executed",
                    )

    def test_workers_judge_alike(self):
        self.db.run("""SET LOCAL parallel_setup_cost = 0; SET LOCAL min_parallel_table_scan_size = 0;
                       PREPARE q(float8, float8) AS
                       SELECT count(pad) FROM sale WHERE floor(x) BETWEEN $1 AND $2""")
        for top in (9, 999):
            self.assertRegex(self.plan(f"EXECUTE q(5, {top})"), r"(?s)Gather.*RangeChoice")

    def test_no_choice_for_bounds_on_two_columns(self):
        test = "(day + 1 > (SELECT date '2024-12-01') AND floor(x) > (SELECT 9)) IS TRUE"
        for columns in ("pad", "pad, day, x"):
            plan = self.plan(f"SELECT {columns} FROM sale WHERE {test}")
            self.assertRegex(plan, r"(?s)^(?!.*RangeChoice).*Index Cond")

    def test_no_choice_where_the_scan_emits_its_parameter(self):
        arm = "SELECT pad, day, $1 AS since FROM sale"
        self.db.run(f"""PREPARE q(date) AS
                        SELECT * FROM ({arm} UNION ALL {arm}) u WHERE day + 1 > since""")
        self.assertRegex(
            self.plan("EXECUTE q('2024-12-28')"), r"(?s)^(?!.*RangeChoice).*Index Cond"
        )

    def test_no_choice_where_rows_are_locked_or_hidden(self):
        query = "SELECT pad FROM sale WHERE floor(x) BETWEEN (SELECT 5) AND (SELECT 9)"
        self.assertIn("RangeChoice", self.db.plan(query))
        for statement in (
            f"{query} FOR UPDATE",
            f"DECLARE c SCROLL CURSOR FOR {query} ORDER BY pad",
        ):
            self.assertRegex(self.db.plan(statement), r"(?s)^(?!.*RangeChoice).*Index Cond")
        self.db.run("""CREATE ROLE clerk; GRANT SELECT ON sale TO clerk;
                       ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
                       CREATE POLICY few ON sale USING (id > 5); SET LOCAL ROLE clerk""")
        self.db.run("PREPARE q AS SELECT pad FROM sale WHERE floor(x) BETWEEN $1 AND $2")
        self.assertRegex(self.db.plan("EXECUTE q(5, 9)"), r"(?s)^(?!.*RangeChoice).*Index Cond")

    def test_an_array_parameter_keeps_its_widest_gaps(self):
        self.db.run("PREPARE q(date[]) AS SELECT pad FROM sale WHERE day + 1 = ANY ($1)")
        self.assertNotIn("Rows Removed", self.plan("EXECUTE q('{2023-02-01,NULL,2024-10-27}')"))
        months = ",".join(f"2023-{month}-{day}" for month in range(1, 9) for day in (10, 12))
        self.assertIn("Rows Removed by Filter: 800", self.plan(f"EXECUTE q('{{{months}}}')"))

    def test_a_long_list_of_single_values_stays_exact(self):
        values = ", ".join(str(29 * n) for n in range(1, 1000))
        plan = self.plan(f"SELECT pad FROM sale WHERE id::numeric IN ({values})")
        self.assertIn("Index Cond: (id = ANY", plan)
        self.assertNotIn("Filter", plan)

    def test_a_long_list_of_ranges_loses_its_narrowest_gaps(self):
        values = [*range(0, 400, 2), *range(500, 6500, 30)]
        query = f"SELECT pad FROM sale WHERE id / 10 IN ({', '.join(map(str, values))})"
        self.plan(query)
        self.assertEqual(self.details(query)[0].count(" OR "), 255)
        self.assertIn("(id >= 64700) AND (id < 64710)", self.details(query)[0])

    def test_partitions_with_their_columns_in_another_order(self):
        plan = self.plan("SELECT id FROM part WHERE floor(x) = 3 AND buyer / 1000 = 1")
        self.assertEqual(
            len(re.findall(r"x >= '3'.*buyer >= 1000|buyer >= 1000.*x >= '3'", plan)), 2
        )

    def test_a_small_range_reaches_every_partition(self):
        plan = self.db.plan("SELECT * FROM many WHERE extract(year FROM day) = 2024")
        self.assertIn("many_199", plan)
        self.assertNotIn("EXTRACT", plan)

    def test_a_large_range_reaches_as_many_as_the_budget_allows(self):
        self.db.run("SET LOCAL enable_seqscan = off")
        values = ", ".join(str(2000 + 2 * n) for n in range(100))
        plan = self.db.plan(f"SELECT * FROM many WHERE extract(year FROM day) IN ({values})")
        self.assertIn(plan.count("BitmapOr"), range(10, 100))

    def test_a_filter_past_the_budget_leaves_the_others_their_ranges(self):
        def rank(column):
            return (
                f"CASE {column} {' '.join(f'WHEN {n} THEN {n * 7 % 999}' for n in range(999))} END"
            )

        query = f"SELECT id FROM sale WHERE {rank('buyer')} > {rank('id % 999')} AND floor(x) = 3"
        self.assertIn("Index Cond: ((x >= '3'", self.plan(query))
        self.assertIn(OVER_BUDGET, self.details(query))

    def test_a_chain_of_joins_gives_each_table_few_outer_sides(self):
        joins = " ".join(f"JOIN sale s{n} ON s{n}.day + 1 = s0.day + 1" for n in range(1, 6))
        details = self.details(f"SELECT FROM sale s0 {joins}")
        self.assertEqual(sum(detail.startswith("a nested loop") for detail in details), 12)


if __name__ == "__main__":
    harness.main()
