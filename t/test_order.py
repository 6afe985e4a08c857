"""An index on a column serves the order, the extremes and the distinct values of its functions."""

import json
import re

import harness

SETUP = """
    CREATE TABLE ev (id int PRIMARY KEY, ts timestamptz, at timestamp NOT NULL, day date,
                     x float8, k int, device int, note text);
    INSERT INTO ev
    SELECT i, CASE WHEN i % 97 > 0 THEN t END, t AT TIME ZONE 'UTC',
           CASE WHEN i % 89 > 0 THEN t::date END,
           CASE i % 500 WHEN 0 THEN float8 'NaN' WHEN 1 THEN NULL WHEN 2 THEN 'Infinity'
                        ELSE i - 3000 END,
           nullif(i / 100, 7), nullif(i % 12, 0), md5(i::text)
    FROM generate_series(1, 20000) i,
         LATERAL (SELECT timestamptz '2006-10-01 00:00Z' + i * interval '10 min') s(t);
    CREATE INDEX ON ev (ts);
    CREATE INDEX ON ev (at, id);
    CREATE INDEX ON ev (day);
    CREATE INDEX ON ev (x);
    CREATE INDEX ON ev (k);
    CREATE INDEX ON ev (device, at);
    CREATE INDEX ON ev (note COLLATE "C");
    CREATE TABLE part (LIKE ev) PARTITION BY RANGE (at);
    CREATE TABLE early PARTITION OF part FOR VALUES FROM (MINVALUE) TO ('2006-12-01 12:00');
    CREATE TABLE late PARTITION OF part FOR VALUES FROM ('2006-12-01 12:00') TO (MAXVALUE);
    INSERT INTO part TABLE ev;
    CREATE INDEX ON part (at);
    CREATE INDEX ON part (ts);
    CREATE INDEX ON part (device, at DESC);

    -- In St. John's the date went back for 59 of these minutes.
    CREATE TABLE night AS
    SELECT timestamptz '2006-10-29 02:30Z' + i * interval '1 s' AS ts FROM generate_series(0, 9000) i;
    CREATE INDEX ON night (ts);

    CREATE FUNCTION gapped(int) RETURNS int IMMUTABLE STRICT LANGUAGE plpgsql
        AS 'BEGIN RETURN nullif($1, 1) / 2; END';
    CREATE FUNCTION defaulted(int) RETURNS int IMMUTABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN coalesce($1 / 2, 0); END';
    CREATE FUNCTION fiscal_year(d date) RETURNS int IMMUTABLE
        RETURN CASE WHEN extract(month FROM d) < 11 THEN extract(year FROM d)
                    ELSE extract(year FROM d) + 1 END;
    SELECT caseopt.register_monotonic(name::regproc)
    FROM unnest('{gapped, defaulted, fiscal_year}'::text[]) name;
"""
FULL_SORT = r"(?m)(^|->  )Sort$"
ST_JOHNS = "SET LOCAL TimeZone = 'America/St_Johns'"


class Base(harness.TestCase):
    """Each test runs in a transaction that is rolled back."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.db = cls.database(SETUP).connect(settings={"TimeZone": "UTC"})
        cls.db.run("VACUUM ANALYZE")

    def setUp(self):
        self.db.run("BEGIN")
        self.addCleanup(self.db.run, "DEALLOCATE ALL")
        self.addCleanup(self.db.run, "ROLLBACK")

    def same(self, query):
        """In the same order, too."""
        rows = self.rows_as_in_stock(self.db, lambda: list(enumerate(self.db.rows(query))))
        self.assertNotEqual(rows, [])

    def nodes(self, query):
        plan = self.db.plan(query, "ANALYZE, TIMING OFF, FORMAT JSON")
        nodes = [json.loads(plan)[0]["Plan"]]
        for node in nodes:
            nodes += node.get("Plans", [])
        return nodes

    def total(self, query, counter):
        return sum(node.get(counter, 0) for node in self.nodes(query))

    def served(self, query, most_rows, pattern=""):
        """Gives stock's rows, and reads no more than so many."""
        with self.subTest(query):
            self.same(query)
            self.assertRegex(self.db.plan(query), pattern or "Index")
            scans = [node for node in self.nodes(query) if "Relation Name" in node]
            read = sum(
                (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
                for node in scans
            )
            self.assertLessEqual(read, most_rows)

    def sorted_anew(self, *queries):
        """Gives stock's rows by a sort, however dear that is made."""
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        for query in queries:
            with self.subTest(query):
                self.same(query)
                self.assertRegex(self.db.plan(query), FULL_SORT)

    def untouched(self, *queries):
        self.db.run("SET LOCAL caseopt.enable_case_node = off")
        for query in queries:
            with self.subTest(query):
                self.rows_as_in_stock(self.db, lambda query=query: [self.db.plan(query)])

    def decision(self, query):
        return self.db.rows(
            f"SELECT applied, detail FROM caseopt.explain($q${query}$q$) WHERE kind = 'order'"
        )


class Order(Base):
    def test_functions_that_keep_order(self):
        self.db.run("SET LOCAL TimeZone = 'America/New_York'")
        for key in [
            "ts::date",
            "date_trunc('hour', ts)",
            "date_trunc('month', ts, 'Europe/Berlin')",
            "date_trunc('week', ts AT TIME ZONE 'Europe/Berlin')::date",
            "date_bin('7 hours', ts, '2000-01-01')",
            "extract(year FROM ts)",
            "extract(epoch FROM ts)",
            "ts + interval '3 hours'",
            "at AT TIME ZONE 'Etc/GMT+3'",
            "day::timestamptz",
            "day + interval '1 month'",
            "floor(x / 10) * 10",
            "to_timestamp(k / 2)",
            "k::numeric",
            "floor(k / 3.0)",
            "to_timestamp(k::bigint / 1000.0)",
            "-id",
            'left(note COLLATE "C", 2)',
        ]:
            for direction in ("ASC", "DESC"):
                self.served(f"SELECT {key} FROM ev ORDER BY 1 {direction} LIMIT 300", 300)

    def test_later_keys(self):
        self.served("SELECT id FROM ev ORDER BY at::date DESC, note LIMIT 5", 300, "Incremental")
        self.served("SELECT id FROM ev ORDER BY at::date, at, id LIMIT 5", 5)
        self.served("SELECT id FROM ev ORDER BY at + interval '1 day', id LIMIT 5", 5)
        self.served("SELECT device, at::date FROM ev ORDER BY 1, 2 LIMIT 5", 5)
        self.served("SELECT at::date FROM ev WHERE device = 3 ORDER BY 1 DESC LIMIT 5", 5)

    def test_only_a_strict_function_lets_the_next_column_count(self):
        self.db.run("UPDATE ev SET id = -id WHERE id < 50")
        self.served("SELECT id FROM ev ORDER BY at::date, id LIMIT 5", 300, "Incremental")

    def test_groups_stream(self):
        query = "SELECT at::date, sum(id) FROM {} GROUP BY 1 ORDER BY 1 DESC LIMIT 3"
        self.served(query.format("ev"), 450, "GroupAggregate")
        self.served(query.format("part"), 450, "Merge Append")

    def test_groups_that_fit_in_memory_are_not_streamed_without_a_limit(self):
        query = "SELECT date_trunc('{}', at), sum(id) FROM ev GROUP BY 1 ORDER BY 1"
        self.db.run("SET LOCAL enable_sort = off; SET LOCAL work_mem = '64kB'")
        self.served(query.format("minute"), 20000, "GroupAggregate")
        self.assertNotIn("Index", self.db.plan(query.format("month")))

    def test_a_range_and_an_order_share_the_index(self):
        self.served(
            "SELECT ts::date FROM ev WHERE ts::date < '2007-01-01' ORDER BY 1 DESC LIMIT 5", 5
        )

    def test_extremes(self):
        self.served("SELECT max(to_timestamp(k / 2)), min(-k) FROM ev", 2)
        self.served("SELECT min(ts::date), max(ts::date), max(k) FROM ev", 3)
        self.served(
            "SELECT min(ts::date), max(ts::date) FROM part WHERE at > (SELECT date '2007-01-01')",
            9000,
        )
        self.served("SELECT min(ts::date), max(ts::date) FROM part HAVING count(1) > 0", 6)

    def test_a_count_sees_rows_without_a_value(self):
        self.db.run("UPDATE night SET ts = NULL")
        self.served("SELECT min(ts::date) FROM night HAVING count(*) > 0", 1)

    def test_other_aggregates_need_every_row(self):
        self.untouched(
            "SELECT min(ts::date), count(*) FROM ev",
            "SELECT min(ts::date) FROM ev HAVING count(*) > 1",
            "SELECT min(ts::date) FROM ev HAVING count(k) > 0",
            "SELECT min(ts::date) FROM ev WHERE random() < 2",
        )
        self.same("SELECT min(ts::date) FILTER (WHERE k > 9) FROM ev")
        self.same("SELECT max(a.ts::date) FROM ev a JOIN ev b ON a.id = b.id + 9000 WHERE b.k = 3")

    def test_nulls_last_on_a_column_without_nulls(self):
        self.served("SELECT at FROM ev ORDER BY at DESC NULLS LAST LIMIT 5", 5)
        self.served("SELECT at FROM part ORDER BY at NULLS FIRST LIMIT 5", 6)
        self.served("SELECT ts FROM ev WHERE ts IS NOT NULL ORDER BY 1 DESC NULLS LAST LIMIT 5", 5)

    def test_null_and_nan_stay_at_their_end(self):
        self.sorted_anew(
            "SELECT ts FROM ev ORDER BY 1 DESC NULLS LAST LIMIT 5",
            "SELECT -k FROM ev ORDER BY 1 LIMIT 5",
            "SELECT 1 - x FROM ev WHERE x IS NOT NULL ORDER BY 1 LIMIT 5",
            "SELECT abs(x * 0) FROM ev ORDER BY x * 0 LIMIT 19900",
            "SELECT b.at FROM generate_series(-1, 1) a LEFT JOIN ev b ON b.id = a"
            " ORDER BY 1 DESC NULLS LAST",
        )

    def test_not_null_that_is_not_valid(self):
        if self.major < 18:
            self.skipTest("NOT NULL is always valid")
        self.db.run("ALTER TABLE ev ADD NOT NULL ts NOT VALID")
        self.sorted_anew("SELECT ts FROM ev ORDER BY 1 DESC NULLS LAST LIMIT 5")

    def test_functions_that_do_not(self):
        self.db.run("SET LOCAL TimeZone = 'America/New_York'")
        keys = [
            "ts::timestamp",
            "at::timestamptz",
            "ts + interval '1 day'",
            "at + interval '1 month'",
            "(ts AT TIME ZONE 'America/St_Johns')::date",
            "date_trunc('day', ts, 'America/St_Johns')",
            "date_trunc('hour', ts, 'Australia/Lord_Howe') AT TIME ZONE 'MSK'",
            "extract(month FROM ts)",
            "k::bigint / 3.0",
            'left(note, 2) COLLATE "POSIX" || 1',
        ]
        self.sorted_anew(*(f"SELECT {key} FROM ev ORDER BY 1" for key in keys))

    def test_an_index_in_another_order(self):
        self.db.run("DROP INDEX ev_note_idx; CREATE INDEX ON ev (note text_pattern_ops)")
        self.sorted_anew('SELECT left(note COLLATE "C", 2) FROM ev ORDER BY 1 LIMIT 5')

    def test_a_list_for_a_later_column(self):
        self.db.run("CREATE INDEX ON ev (day, device); DROP INDEX ev_day_idx")
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        self.same("SELECT day + 1 FROM ev WHERE device IN (1, 5) ORDER BY 1")

    def test_the_epoch_steps_back_once(self):
        self.db.run(
            "INSERT INTO night SELECT timestamptz '294247-01-10 04:00:54.7758Z'"
            " + i * interval '1 microsecond' FROM generate_series(0, 20) i"
        )
        query = (
            "SELECT trim_scale(extract(epoch FROM ts)) FROM night ORDER BY extract(epoch FROM ts)"
        )
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        self.same(query)
        self.assertEqual(self.total(query, "Rows Out of Order"), 21)

    def test_registered_functions(self):
        self.served("SELECT fiscal_year(day) FROM ev ORDER BY 1 DESC LIMIT 300", 300)
        self.served("SELECT gapped(k) FROM ev ORDER BY 1 LIMIT 200", 300, "OrderCheck")
        self.served("SELECT min(gapped(k)), max(gapped(k)) FROM ev", 102)
        self.served("SELECT defaulted(id) FROM ev ORDER BY 1 LIMIT 5", 5)

    def test_a_registered_function_may_return_null_or_replace_it(self):
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        self.served("SELECT gapped(k) FROM ev ORDER BY 1", 20000, "OrderCheck")
        self.sorted_anew(
            "SELECT gapped(k) FROM ev ORDER BY 1 DESC LIMIT 300",
            "SELECT defaulted(k) FROM ev ORDER BY 1 LIMIT 300",
        )
        self.same("SELECT DISTINCT gapped(k) FROM ev WHERE k < 5 ORDER BY 1")

    def test_a_limit_is_no_gamble(self):
        self.untouched(
            "SELECT id FROM ev WHERE note LIKE '%abc%' ORDER BY at::date LIMIT 1",
            "SELECT note FROM ev ORDER BY date_trunc('century', at), note LIMIT 1",
            "SELECT at::date FROM ev GROUP BY 1 HAVING sum(x) < 0 ORDER BY 1 DESC LIMIT 1",
            "SELECT a.id FROM ev a JOIN early b USING (id) WHERE b.note LIKE '%ab%'"
            " ORDER BY a.at::date DESC LIMIT 1",
        )

    def test_no_key_is_computed_for_a_row_that_a_join_rejects(self):
        self.db.run(
            "INSERT INTO part (id, at, x) VALUES (-1, '2000-01-01', -1e300);"
            " INSERT INTO ev (id, at, x) VALUES (-2, '2000-01-01', -1e300);"
            " CREATE INDEX ON part (x); SET LOCAL enable_sort = off;"
            " PREPARE q AS SELECT to_timestamp(a.x)::date FROM ev a JOIN part b USING (id)"
            " WHERE a.x < 0 ORDER BY 1 LIMIT 5"
        )
        self.same("EXECUTE q")
        query = "SELECT {} FROM part a JOIN ev b USING (id) WHERE a.x < 0 ORDER BY 1 LIMIT 5"
        self.same(query.format("a.x::int"))
        self.assertIn("Merge Append", self.db.plan(query.format("floor(a.x)")))

    def test_an_index_on_the_expression_stays_in_use(self):
        self.db.run("CREATE INDEX ON ev ((at::date))")
        self.untouched("SELECT id FROM ev ORDER BY at::date LIMIT 5")

    def test_a_cursor_still_goes_backward(self):
        self.same(
            "DECLARE c CURSOR FOR SELECT id FROM ev ORDER BY at::date, id DESC LIMIT 9;"
            " FETCH 5 c; FETCH BACKWARD 2 c"
        )

    def test_setting_and_decisions(self):
        query = "SELECT id FROM ev ORDER BY {} LIMIT 5"
        self.assertEqual(
            self.decision(query.format("ts::date")),
            [("t", "an index returns the rows in this order")],
        )
        for key, reason in [
            ("-x", "all values but NaN"),
            ("-k", "NULL at the right end"),
            ("abs(k)", "calls with rules"),
            ("k + $1", "not constants"),
            ("extract(month FROM ts)", "not known to keep order"),
            ("date_trunc('century', at), note", "another plan costs less"),
        ]:
            ((applied, detail),) = self.decision(query.format(key))
            self.assertEqual((applied, reason in detail), ("f", True), detail)
        self.db.run("SET LOCAL caseopt.enable_order = off")
        self.untouched(query.format("ts::date"), "SELECT max(ts::date) FROM ev")

    def test_decisions_about_partitions_in_a_subquery(self):
        inner = "(SELECT at::date FROM part ORDER BY 1 LIMIT 5) q"
        for others in range(5):
            tables = "".join(f"night n{i}, " for i in range(others))
            self.assertEqual(
                set(self.decision(f"SELECT count(*) FROM {tables}{inner}")),
                {("t", "an index returns the rows in this order")},
            )


class Skipping(Base):
    def test_one_row_for_each_value(self):
        for query, values in [
            ("SELECT DISTINCT device FROM ev ORDER BY 1", 12),
            ("SELECT DISTINCT device FROM ev ORDER BY 1 DESC NULLS LAST", 12),
            ("SELECT device FROM part GROUP BY 1 ORDER BY 1", 24),
            ("SELECT DISTINCT device FROM ev WHERE device IN (2, 5) ORDER BY 1", 2),
            ("SELECT DISTINCT device FROM ev WHERE (SELECT true) ORDER BY 1", 12),
            ("SELECT DISTINCT date_trunc('month', ts) FROM ev ORDER BY 1 DESC", 6),
            ("SELECT DISTINCT -extract(year FROM at)::int FROM part ORDER BY 1", 3),
            ("SELECT DISTINCT date_trunc('month', at) FROM ev WHERE device = 3 ORDER BY 1", 5),
            ("SELECT DISTINCT floor(x / 5000) FROM ev ORDER BY 1", 8),
            ('SELECT DISTINCT left(note COLLATE "C", 1) FROM ev ORDER BY 1', 16),
            ("SELECT DISTINCT fiscal_year(day) FROM ev ORDER BY 1", 3),
            ("SELECT DISTINCT ON (device) * FROM ev ORDER BY device, at DESC", 12),
            ("SELECT DISTINCT ON (device) * FROM part ORDER BY device, at DESC", 24),
            ("SELECT DISTINCT ON (1) date_trunc('month', at), id FROM ev ORDER BY 1, at DESC", 5),
        ]:
            self.served(query, values + 3, "IndexSkip")

    def test_no_jump_beside_a_comparison_across_zones(self):
        self.db.run("""
            SET LOCAL TimeZone = 'America/New_York';
            CREATE TABLE gap AS
            SELECT timestamp '2024-03-10' + i % 12 * interval '30 min' AS at FROM generate_series(1, 6000) i;
            CREATE INDEX ON gap (at);
            ANALYZE gap""")
        query = "SELECT DISTINCT at FROM gap WHERE at <= {} '2024-03-10 03:15' ORDER BY 1 DESC"
        self.served(query.format("timestamp"), 10, "IndexSkip")
        self.assertNotIn("IndexSkip", self.db.plan(query.format("timestamptz")))

    def test_two_values_that_are_one_instant(self):
        self.db.run("""
            SET LOCAL TimeZone = 'Pacific/Apia';
            CREATE TABLE lost AS
            SELECT date '2011-12-30' + i / 3000 AS day, timestamp '2020-01-09' - i * interval '1 min' AS at
            FROM generate_series(0, 5999) i;
            CREATE INDEX ON lost (day, at);
            ANALYZE lost""")
        for query in (
            "SELECT at::date FROM lost WHERE day = {} '2011-12-31' ORDER BY 1 LIMIT 1",
            "SELECT DISTINCT at::date FROM lost WHERE day = {} '2011-12-31'",
            "SELECT min(at::date), max(at::date) FROM lost WHERE day = {} '2011-12-31'",
            "SELECT DISTINCT day FROM lost WHERE day >= {} '2011-12-31'",
        ):
            with self.subTest(query):
                self.assertRegex(self.db.plan(query.format("date")), "Index (Only )?Scan")
                self.rows_as_in_stock(self.db, query.format("timestamptz"))
                self.assertNotIn("IndexSkip", self.db.plan(query.format("timestamptz")))

    def test_filters_apply_before_a_value_is_skipped(self):
        query = "SELECT DISTINCT ON (device) id FROM ev WHERE id > 100 ORDER BY device, at"
        self.served(query, 130, "IndexSkip")

    def test_rescans(self):
        query = (
            "SELECT n, ARRAY(SELECT DISTINCT date_trunc('month', at) FROM ev WHERE device = n"
            " ORDER BY 1) FROM generate_series(0, 3) n"
        )
        self.served(query, 30, "IndexSkip")

    def test_an_estimate_that_is_far_too_low(self):
        self.db.run("ALTER TABLE ev ALTER note SET (n_distinct = 3); ANALYZE ev")
        query = 'SELECT DISTINCT note COLLATE "C" FROM ev ORDER BY 1'
        self.served(query, 20050, "IndexSkip")
        self.assertLess(self.total(query, "Jumps"), 30)

        # Long values are still jumped over, once the short ones have ended.
        self.db.run("UPDATE ev SET note = 'z' || id % 4 WHERE id > 500")
        self.served(query, 1000, "IndexSkip")

    def test_rows_that_all_count(self):
        self.db.run("SET LOCAL enable_seqscan = off; CREATE SEQUENCE counter")
        for query in [
            "SELECT DISTINCT device, count(*) OVER () FROM ev",
            "SELECT device, count(*) FROM ev GROUP BY 1",
            "SELECT DISTINCT device, k FROM ev",
            "SELECT DISTINCT ON (device) id FROM ev ORDER BY device, note",
            "SELECT DISTINCT ON (device) id FROM ev ORDER BY device, at::date, id DESC",
            "SELECT DISTINCT ON (device) nextval('counter') FROM ev",
            "SELECT DISTINCT ON (device) generate_series(1, k) FROM ev",
            "SELECT DISTINCT device FROM ev WHERE random() < 0.999",
            "SELECT DISTINCT a.device FROM ev a JOIN ev b ON a.id = b.k",
            "SELECT DISTINCT device FROM ev WHERE (device, at) > (1, '2007-01-01')",
            "SELECT DISTINCT id FROM ev",
        ]:
            self.assertNotIn("IndexSkip", self.db.plan(query), query)

    def test_row_security(self):
        self.db.run(
            "CREATE ROLE visitor; GRANT SELECT ON ev TO visitor; ALTER TABLE ev ALTER k TYPE numeric;"
            " ALTER TABLE ev ALTER k SET (n_distinct = 3), ENABLE ROW LEVEL SECURITY; ANALYZE ev;"
            " CREATE POLICY some_rows ON ev USING (device <> 3); SET LOCAL ROLE visitor"
        )
        self.served("SELECT DISTINCT device FROM ev ORDER BY 1", 4000, "IndexSkip")
        self.assertNotIn("IndexSkip", self.db.plan("SELECT DISTINCT k FROM ev"))

    def test_setting_and_decision(self):
        query = "SELECT DISTINCT device FROM ev"
        self.assertEqual(
            self.decision(query), [("t", "IndexSkip jumps from each value to the next")]
        )
        self.db.run("SET LOCAL caseopt.enable_skip_scan = off")
        self.untouched(query)


class Zones(Base):
    QUERIES = (
        "SELECT ts::date FROM night ORDER BY 1 LIMIT 100",
        "SELECT ts::date, count(*) FROM night GROUP BY 1 ORDER BY 1 LIMIT 1",
        "SELECT min(ts::date) FROM night",
        "SELECT DISTINCT ts::date FROM night ORDER BY 1",
    )

    def test_a_cached_plan_in_a_zone_whose_date_went_back(self):
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_hashagg = off")
        for query in self.QUERIES:
            with self.subTest(query):
                self.db.run(f"SET LOCAL TimeZone = 'UTC'; PREPARE q AS {query}")
                self.assertRegex(self.db.plan("EXECUTE q"), "OrderCheck|IndexSkip")
                self.db.run(ST_JOHNS)
                self.assertEqual(self.db.rows("EXECUTE q"), self.db.rows(query))
                self.assertIn("2006-10-28", self.db.rows(query)[0])

                # The next run has a plan for the new zone.
                self.assertNotRegex(self.db.plan("EXECUTE q"), "OrderCheck|IndexSkip")
                self.db.run("DEALLOCATE q")

    def test_a_cached_plan_in_another_orderly_zone(self):
        self.db.run(f"PREPARE q AS {self.QUERIES[0]}; EXECUTE q; SET LOCAL TimeZone = 'Asia/Tokyo'")
        self.assertIn("OrderCheck", self.db.plan("EXECUTE q"))
        self.assertEqual(self.total("EXECUTE q", "Rows Out of Order"), 0)

    def test_a_statement_that_changes_the_zone(self):
        self.same(
            "SELECT ts::date FROM night WHERE"
            " (SELECT set_config('TimeZone', 'America/St_Johns', true) <> '') ORDER BY 1 LIMIT 100"
        )
        self.same(f"DECLARE c CURSOR FOR {self.QUERIES[0]}; {ST_JOHNS}; FETCH ALL c")

    def test_claims_hold_at_every_change_of_these_zones(self):
        """The rows lie a moment before and after each change, as the server reports them."""
        self.db.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        claims = 0
        for zone in ["America/St_Johns", "America/Juneau", "Pacific/Apia", "Australia/Lord_Howe"]:
            self.db.run(f"SET LOCAL TimeZone = '{zone}'; {CHANGES}")
            for unit in ["minute", "hour", "day", "week", "month"]:
                for time in ["ts", "ts::timestamp"]:
                    query = f"SELECT date_trunc('{unit}', {time}) FROM night ORDER BY 1"
                    self.same(query)
                    claims += not re.search(FULL_SORT, self.db.plan(query))
        self.assertIn(claims, range(10, 30))


CHANGES = """
    TRUNCATE night;
    INSERT INTO night
    WITH RECURSIVE span(early, late) AS (
        SELECT t, t + 2097152 FROM generate_series(-3400000000, 1500000000, 2097152) t
        UNION ALL
        SELECT half.* FROM span,
            LATERAL (VALUES (early, (early + late) / 2), ((early + late) / 2, late)) half
        WHERE late - early > 1 AND extract(timezone FROM to_timestamp(early))
                                <> extract(timezone FROM to_timestamp(late)))
    SELECT to_timestamp(unnest(ARRAY[early, late])) FROM span WHERE late - early = 1;
"""

if __name__ == "__main__":
    harness.main()
