"""Aggregations that look as if they could be rearranged, and cannot."""

import re

import harness

SETUP = """
    CREATE TABLE item AS SELECT i AS id, i % 7 AS k, i % 9 AS s FROM generate_series(1, 3000) i;
    CREATE INDEX ON item (id);
    CREATE TABLE small AS SELECT * FROM item WHERE id <= 1300;
    ANALYZE item, small;
    CREATE AGGREGATE uncombined(int) (sfunc = int4or, stype = int);
    CREATE AGGREGATE miscombined(int) (sfunc = int4or, stype = int, combinefunc = int4pl);
"""
GROUPED_BY_NODE = r"CaseAgg.*\n *Group Key"


class Aggregation(harness.TestCase):
    def setUp(self):
        self.db = self.database(SETUP).connect()
        self.db.run("BEGIN; SET caseopt.case_min_rows = 0")

    def test_an_implied_filter_keeps_a_test_behind_its_guard(self):
        for condition, filtered in {
            "id > 2990 AND k + s - s + 0 <> 0 AND 10 / k > 1": True,
            "(id > 2990 AND k <> 0 AND 10 / k > 1) OR (id < 9 AND k > 0 AND 10 / k > 1)": False,
        }.items():
            with self.subTest(condition):
                query = f"SELECT count(*) FILTER (WHERE {condition}) FROM item"
                plan = self.db.plan(query)
                self.assertEqual("Index Cond" in plan, filtered, plan)
                self.rows_as_in_stock(self.db, query)

    def test_an_implied_filter_computes_no_comparand_that_no_row_reaches(self):
        self.db.run("""ALTER TABLE item ADD huge numeric DEFAULT 1e100000, ADD day date;
                       CREATE INDEX ON item (huge); CREATE INDEX ON item (day); ANALYZE item;
                       CREATE SEQUENCE calls""")
        query = "SELECT count(*) FILTER (WHERE {}) FROM item WHERE k::text::int < 0"
        self.assertIn("day >", self.db.plan(query.format("day > current_date + 7")))
        for condition in (
            "id = (SELECT id FROM small)",
            "day > current_date + 2147483647",
            "huge * huge = 1",
        ):
            with self.subTest(condition):
                self.rows_as_in_stock(self.db, query.format(condition))
        self.rows_as_in_stock(
            self.db,
            """SELECT setval('calls', 1); TRUNCATE item;
               SELECT count(*) FILTER (WHERE id = (SELECT nextval('calls'))), nextval('calls')
               FROM item""",
        )

    def test_groups_stay_sorted_by_a_column_that_equals_a_key(self):
        self.db.run("""CREATE TABLE kind AS SELECT generate_series(0, 8) AS id; ANALYZE kind;
                       CREATE VIEW v AS SELECT k, kind.id, s FROM item JOIN kind ON kind.id = s
                       ORDER BY 1, 2""")
        query = "SELECT k, s, count(*) FROM v GROUP BY k, s ORDER BY k, s LIMIT 3"
        self.rows_as_in_stock(self.db, query)

    def test_a_limit_finishes_no_other_group(self):
        self.db.run("""
            CREATE FUNCTION inverse(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 60 / $1';
            CREATE AGGREGATE inverse_max(int) (sfunc = int4larger, stype = int, finalfunc = inverse)""")
        query = "SELECT k, inverse_max(k - {}) FROM item GROUP BY k {} LIMIT 1"
        first = self.db.value("SELECT k FROM item GROUP BY k LIMIT 1")
        self.rows_as_in_stock(self.db, query.format((int(first) + 1) % 7, ""))
        self.assertIn("CaseAgg", self.db.plan(query.format(9, "ORDER BY 2")))

    def test_groups_that_spill_keep_their_order_for_an_aggregate(self):
        self.db.run("SET work_mem = 64; SET hash_mem_multiplier = 1; SET enable_sort = off")
        groups = "SELECT id % 2900 AS rest, max(sqrt(id)) AS root FROM item GROUP BY 1"
        for query in (
            "SELECT {} FROM ({}) g",
            "SELECT {} OVER () FROM ({}) g",
            "WITH g AS MATERIALIZED ({1}), h AS MATERIALIZED (TABLE g) SELECT {0} FROM h",
        ):
            with self.subTest(query):
                self.assertRegex(self.db.plan(query.format("sum(rest)", groups)), GROUPED_BY_NODE)
                self.rows_as_in_stock(self.db, query.format("string_agg(rest::text, '')", groups))
                self.assertNotRegex(
                    self.db.plan(query.format("sum(root)", groups)), GROUPED_BY_NODE
                )

    def test_without_rewrites_no_count_changes_the_order_of_groups(self):
        self.db.run("SET caseopt.enable_preimage = off")
        for groups in ("1", "GROUPING SETS (1, k)"):
            query = f"SELECT array_agg(n) FROM (SELECT id % 90 FROM item GROUP BY {groups}) g (n)"
            with self.subTest(groups):
                self.rows_as_in_stock(self.db, query)

    def test_groups_in_the_order_of_their_keys_can_be_aggregated(self):
        query = """SELECT json_agg(g) FROM (
                       SELECT k, s, sum(id::float8) FROM item GROUP BY 1, 2 ORDER BY {}) g"""
        for order, batched in {"s DESC, k": True, "3, 2, 1": True, "k": False}.items():
            with self.subTest(order):
                plan = self.db.plan(query.format(order))
                self.assertEqual(bool(re.search(GROUPED_BY_NODE, plan)), batched, plan)
                self.rows_as_in_stock(self.db, query.format(order))

    def test_an_array_of_groups_that_spill(self):
        self.db.run("SET work_mem = 64; SET hash_mem_multiplier = 1; SET enable_sort = off")
        groups = "SELECT avg(id::numeric) FROM item {} GROUP BY id % 2900"
        for query in (
            f"SELECT {{}}({groups.format('')} {{}})",
            f"SELECT {{}}({groups.format('WHERE id > o')} {{}}) FROM generate_series(1, 2) o",
        ):
            with self.subTest(query):
                self.assertRegex(self.db.plan(query.format("", "LIMIT 1")), GROUPED_BY_NODE)
                self.assertNotRegex(self.db.plan(query.format("ARRAY", "")), GROUPED_BY_NODE)
                self.rows_as_in_stock(self.db, query.format("ARRAY", ""))

    def test_a_sort_that_leaves_groups_tied(self):
        self.require_collation(self.db, "und-x-icu")
        self.db.run("""CREATE COLLATION blind
                           (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                       ALTER TABLE item ADD t text; UPDATE item SET t = chr(65 + id % 2 * 32) || k;
                       ANALYZE item""")
        query = """SELECT json_agg(g) FROM (
                       SELECT t, sum(id) FROM item GROUP BY t ORDER BY t COLLATE {}) g"""
        self.assertNotRegex(self.db.plan(query.format("blind")), GROUPED_BY_NODE)
        self.rows_as_in_stock(self.db, query.format("blind"))

    def test_a_node_that_stays_out_does_not_choose_the_plan(self):
        self.db.run("""SET enable_partitionwise_aggregate = on;
                       CREATE TABLE part (id int, k int) PARTITION BY RANGE (id);
                       CREATE TABLE low PARTITION OF part FOR VALUES FROM (0) TO (15000);
                       CREATE TABLE high PARTITION OF part DEFAULT;
                       INSERT INTO part SELECT i, i * 7919 % 3001 FROM generate_series(1, 30000) i;
                       ANALYZE part""")
        groups = "SELECT sum(id) AS n FROM part GROUP BY k"
        self.assertNotIn("Finalize", self.db.plan(f"SELECT sum(n) FROM ({groups}) g"))
        for query in (
            f"SELECT json_agg(n) FROM ({groups}) g",
            f"SELECT json_agg(n) OVER () FROM ({groups}) g LIMIT 1",
            f"SELECT ARRAY({groups})",
            f"SELECT max(ARRAY({groups})::text) FROM small WHERE id = 1",
            f"SELECT max(string_agg(n::text, ' ')) OVER () FROM ({groups}) g",
            f"WITH g AS MATERIALIZED ({groups}) SELECT (SELECT json_agg(n) FROM g)",
        ):
            with self.subTest(query):
                self.assertIn("Finalize", self.db.plan(query))
                self.rows_as_in_stock(self.db, query)

    def test_a_limit_begins_no_group_that_stock_sets_aside(self):
        self.db.run("""SET work_mem = 64; SET hash_mem_multiplier = 1; SET enable_sort = off;
                       CREATE AGGREGATE quotient(int) (sfunc = int4div, stype = int, initcond = 9)""")
        query = "SELECT id % 2900, {}(2899 - id) FROM item GROUP BY 1 {}"
        self.assertRegex(self.db.plan(query.format("sum", "LIMIT 1")), GROUPED_BY_NODE)
        self.assertRegex(self.db.plan(query.format("quotient", "")), GROUPED_BY_NODE)
        self.rows_as_in_stock(self.db, query.format("quotient", "LIMIT 1"))

    def test_order_of_a_full_join_on_several_keys(self):
        self.db.run("""UPDATE item SET k = nullif(k, 3), s = nullif(s, 4);
                       DELETE FROM small WHERE id > 20; UPDATE small SET k = 9 WHERE id < 4;
                       ALTER TABLE item ADD t text GENERATED ALWAYS AS (k::text) STORED;
                       ALTER TABLE small ADD t text GENERATED ALWAYS AS (k::text) STORED;
                       ANALYZE item, small; SET enable_mergejoin = off""")
        for keys in ("i.k = o.k AND i.s = o.s", "i.t = o.t AND i.s = o.s"):
            with self.subTest(keys):
                query = f"""SELECT md5(array_agg(coalesce(i.id, 0) * 100 + coalesce(o.id, 0))::text)
                            FROM item i FULL JOIN small o ON {keys}"""
                self.assertEqual("CaseProbe" in self.db.plan(query), self.major < 19)
                self.rows_as_in_stock(self.db, query)

    def test_a_union_whose_first_branch_has_another_collation(self):
        self.require_collation(self.db, "und-x-icu")
        self.db.run("""
            CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE plain AS SELECT substr('aAbBcC', 1 + k * k % 6, 1) AS word, id FROM item;
            CREATE TABLE folded AS SELECT substr('AaBbCc', 1 + id % 6, 1) COLLATE anycase, id FROM item;
            ANALYZE plain, folded""")
        query = "SELECT word, count(DISTINCT id) FROM (TABLE plain UNION ALL TABLE {}) u GROUP BY 1"
        self.assertIn("CaseAgg", self.db.plan(query.format("plain")))
        self.assertNotIn("CaseAgg", self.db.plan(query.format("folded")))
        self.rows_as_in_stock(self.db, query.format("folded"))

    def test_a_subquery_of_an_append_keeps_its_name(self):
        self.db.run("""
            CREATE TABLE split (LIKE item) PARTITION BY LIST (k);
            CREATE TABLE some_k PARTITION OF split FOR VALUES IN (1, 2, 3);
            CREATE TABLE other_k PARTITION OF split DEFAULT;
            INSERT INTO split TABLE item; ANALYZE split""")
        query = """SELECT (SELECT sum(x) FROM (
                       SELECT CASE WHEN id > (SELECT max(id) FROM small WHERE id < n) THEN 1 END AS x
                       FROM split OFFSET 0) s)
                   FROM (VALUES (5), (20)) o(n)"""
        self.rows_as_in_stock(self.db, query)
        if self.major >= 17:
            self.assertNotRegex(self.db.plan(query, "VERBOSE"), r"\$\d")

    def test_order_of_a_left_join_with_a_null_in_its_first_key(self):
        self.db.run("""UPDATE item SET k = nullif(k, 3), s = nullif(s, 4);
                       DELETE FROM small WHERE id > 20; ANALYZE item, small;
                       SET enable_mergejoin = off; SET enable_nestloop = off""")
        query = "SELECT {} FROM item LEFT JOIN small USING (k, s)"
        self.assertIn("CaseProbe", self.db.plan(query.format("count(small.id)")))
        self.rows_as_in_stock(self.db, query.format("md5(array_agg(item.id)::text)"))

    def test_subtotals_are_combined_only_for_built_in_aggregates(self):
        for name, batched in {"bit_or": True, "uncombined": False, "miscombined": False}.items():
            with self.subTest(name):
                query = f"SELECT k, s, {name}(id) FROM item GROUP BY ROLLUP (k, s) ORDER BY 1, 2"
                plan = self.db.plan(query)
                self.assertEqual("CaseAgg" in plan, batched, plan)
                self.rows_as_in_stock(self.db, query)

    def test_a_users_aggregate_that_shares_the_state_of_sum(self):
        self.db.run("""
            CREATE AGGREGATE mean(numeric) (sfunc = numeric_avg_accum, stype = internal,
                finalfunc = numeric_avg, combinefunc = numeric_avg_combine, parallel = safe,
                serialfunc = numeric_avg_serialize, deserialfunc = numeric_avg_deserialize);
            SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0""")
        self.assertIn("CaseAgg", self.db.plan("SELECT sum(k::numeric), mean(s) FROM item"))
        self.rows_as_in_stock(self.db, "SELECT sum(k::numeric), mean(k) FROM item")

    def test_values_whose_hash_ignores_their_collation(self):
        self.require_collation(self.db, "und-x-icu")
        self.db.run("""
            CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TYPE boxed AS (word name COLLATE anycase);
            CREATE TYPE span AS RANGE (subtype = name, collation = anycase);
            CREATE TABLE spelled AS
            SELECT word::text, word AS name, ROW(word)::boxed, span(word, 'z')
            FROM item, LATERAL (SELECT CASE WHEN k < 3 THEN name 'a' ELSE 'A' END COLLATE anycase) s(word);
            ANALYZE spelled""")
        for value in ("word", "name", '"row"', 'ARRAY["row"]', "span", "multirange(span)"):
            with self.subTest(value):
                query = f"SELECT count(DISTINCT {value}) FROM spelled"
                self.assertEqual("CaseAgg" in self.db.plan(query), value == "word")
                self.rows_as_in_stock(self.db, query)
        arms = " ".join(f"WHEN '({letter})'::boxed THEN 1" for letter in "abcdefgh")
        self.rows_as_in_stock(self.db, f'SELECT DISTINCT CASE "row" {arms} END FROM spelled')

    def test_a_range_whose_hash_ignores_its_operator_class(self):
        self.db.run("""
            CREATE TYPE padded AS RANGE (subtype = text, subtype_opclass = bpchar_ops);
            CREATE TYPE unpadded AS RANGE (subtype = text);
            CREATE TABLE spaced AS SELECT padded(word, 'z'), unpadded(word, 'z')
            FROM item, rpad('a', 1 + k) word;
            ANALYZE spaced""")
        for value in ("padded", "unpadded"):
            query = f"SELECT count(DISTINCT {value}) FROM spaced"
            self.rows_as_in_stock(self.db, query)
            self.assertEqual("CaseAgg" in self.db.plan(query), value == "unpadded")

    def test_a_limit_without_an_order_computes_no_other_group(self):
        self.rows_as_in_stock(self.db, "SELECT s, 10 / s FROM small GROUP BY s LIMIT 1")


class JsonAggregates(harness.TestCase):
    def test_explain_can_print_them(self):
        if self.major < 16:
            self.skipTest("JSON_ARRAYAGG() exists from 16")
        db = self.database().connect(settings={"caseopt.case_min_rows": 0})
        query = "SELECT {} FROM generate_series(1, 9) i GROUP BY i % 2 HAVING {} IS NOT NULL"
        self.assertIn("CaseAgg", db.plan(query.format("json_agg(i)", "sum(i)")))
        for pair in [("JSON_ARRAYAGG(i)", "sum(i)"), ("sum(i)", "JSON_OBJECTAGG(i: i)")]:
            self.assertIn("AGG(i", db.plan(query.format(*pair), "VERBOSE"))


if __name__ == "__main__":
    harness.main()
