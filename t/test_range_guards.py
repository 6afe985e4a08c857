"""Places where a range has to hold back, or the rows would not be stock's."""

import threading

import harness

EVENTS = """
    CREATE TABLE ev AS
    SELECT i AS id, timestamptz '2024-03-01 00:00Z' + i * interval '10 min' AS ts,
           (i % 100)::float8 AS x, i % 3 AS k
    FROM generate_series(1, 3000) i;
    CREATE INDEX ON ev (ts);
    CREATE TABLE part (LIKE ev) PARTITION BY RANGE (ts);
    CREATE TABLE early PARTITION OF part FOR VALUES FROM (MINVALUE) TO ('2024-03-10 00:00Z');
    CREATE TABLE late PARTITION OF part FOR VALUES FROM ('2024-03-10 00:00Z') TO (MAXVALUE);
    INSERT INTO part SELECT * FROM ev;
    CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM ev WHERE id > 0;
    CREATE TABLE probe AS SELECT i AS a, i AS b, i + 2::float8 AS c FROM generate_series(1, 2) i;
    ANALYZE;
"""
PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET min_parallel_index_scan_size = 0;
    SET parallel_leader_participation = off; SET jit = off;
"""
DAY = "ts::date = '2024-03-10'"
TOKYO = "set_config('TimeZone', 'Asia/Tokyo', true)"


class Guards(harness.TestCase):
    """Each test runs in a transaction that is rolled back."""

    setup = ""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.home = cls.database(EVENTS + cls.setup, extensions=cls.needs)
        cls.db = cls.home.connect()
        cls.db.run("VACUUM")

    def setUp(self):
        self.db.run("BEGIN")
        self.addCleanup(self.db.run, "ROLLBACK")

    def same(self, action):
        rows = self.rows_as_in_stock(self.db, action)
        self.assertNotIn(rows, ([], [("0",)], [(None,)]))
        return rows

    def assertPlan(self, query, pattern):
        self.assertRegex(self.db.plan(query, "ANALYZE, COSTS OFF, TIMING OFF"), pattern)


class Settings(Guards):
    setup = f"""
        CREATE FUNCTION travel(int) RETURNS bool VOLATILE COST 0.0001 LANGUAGE plpgsql
            AS $$ BEGIN PERFORM {TOKYO} WHERE $1 > 0; RETURN true; END $$;
        CREATE FUNCTION arrive() RETURNS bool STABLE LANGUAGE plpgsql
            AS $$ BEGIN RETURN travel(1); END $$;
        CREATE FUNCTION on_write() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN PERFORM {TOKYO}; RETURN OLD; END $$;
        CREATE FUNCTION loop_ids() RETURNS SETOF int LANGUAGE plpgsql AS $$
        DECLARE i int;
        BEGIN
            FOR i IN SELECT id FROM ev WHERE ts::date <= '2024-03-10' LOOP
                PERFORM set_config('TimeZone', 'America/Los_Angeles', true);
                RETURN NEXT i;
            END LOOP;
        END $$;"""

    def test_a_plain_statement_keeps_its_constants(self):
        plan = self.db.plan(f"SELECT id, random() FROM part WHERE {DAY}")
        self.assertRegex(plan, r"on late.*\n.*ts >= '2024-03-10")
        self.assertNotIn("early", plan)

    def test_set_config_in_a_subquery(self):
        for table in ("ev", "part"):
            self.same(f"SELECT id FROM {table} WHERE (SELECT {TOKYO}) IS NOT NULL AND {DAY}")

    def test_changed_for_each_row(self):
        self.db.run("SET enable_seqscan = off")
        self.same(f"SELECT id FROM ev WHERE travel(id) AND {DAY}")
        self.same("""SELECT id FROM ev WHERE travel(id)
                     AND CASE WHEN ts < date '2024-03-10' THEN 'a' ELSE 'b' END = 'b'""")

    def test_comparand_changed_for_each_row(self):
        self.db.run("CREATE INDEX ON ev (x); SET enable_seqscan = off")
        length = "length(current_setting('TimeZone'))"
        self.same(f"SELECT id FROM ev WHERE travel(id) AND floor(x) = {length}")

    def test_a_range_that_no_setting_alters_stays(self):
        self.db.run("CREATE INDEX ON ev (x)")
        self.assertPlan("SELECT id FROM ev WHERE travel(id) AND floor(x) = 3", "Index Cond")

    def test_a_stable_function_leaves_only_the_index(self):
        self.same(f"SELECT id FROM part WHERE (SELECT arrive()) AND {DAY}")
        self.same(f"SELECT id FROM ev WHERE (SELECT arrive()) AND {DAY}")
        self.assertPlan(f"SELECT id FROM ev WHERE (SELECT arrive()) AND {DAY}", "Index Cond")

    def test_a_mislabelled_function_that_calls_set_config(self):
        for definition in (
            f"STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN {TOKYO.upper()} > ''; END $$",
            f"STABLE PARALLEL RESTRICTED RETURN (SELECT {TOKYO}) > ''",
        ):
            self.db.run(f"""CREATE OR REPLACE FUNCTION enter() RETURNS bool {definition};
                            SET enable_seqscan = off""")
            self.same(f"SELECT id FROM ev WHERE (id > 0) = (SELECT enter()) AND {DAY}")
            self.assertNotIn("Index Cond", self.db.plan(f"SELECT enter() FROM ev WHERE {DAY}"))

    def test_a_sql_function_keeps_its_range(self):
        self.db.run(f"""CREATE FUNCTION counted() RETURNS bigint STABLE LANGUAGE sql
                        AS $$ SELECT count(*) FROM ev WHERE {DAY} $$""")
        scans = "SELECT idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'ev'"
        before = int(self.db.value(scans))
        self.assertEqual(self.db.value("SELECT counted()"), "144")
        self.assertGreater(int(self.db.value(scans)), before)

    def test_a_stable_test_from_a_case_does_not_prune_early(self):
        self.same("""SELECT id FROM part WHERE (SELECT arrive())
                     AND coalesce(ts, 'epoch') >= date '2024-03-10'::text::timestamptz""")

    def test_trigger_before_the_write(self):
        self.db.run("CREATE TRIGGER t BEFORE DELETE ON part EXECUTE FUNCTION on_write()")
        self.same(f"DELETE FROM part WHERE {DAY} RETURNING id")

    def test_row_trigger_on_a_partition(self):
        self.db.run(
            "CREATE TRIGGER t BEFORE DELETE ON late FOR EACH ROW EXECUTE FUNCTION on_write()"
        )
        self.same(f"DELETE FROM part WHERE {DAY} RETURNING id")

    def test_trigger_after_the_write_keeps_the_range(self):
        self.db.run("CREATE TRIGGER t AFTER DELETE ON ev EXECUTE FUNCTION on_write()")
        self.assertPlan(f"DELETE FROM ev WHERE {DAY}", "Index Cond")

    def test_calls_that_the_statement_does_not_name(self):
        self.db.run("""
            CREATE DOMAIN inner_trip AS int CHECK (travel(VALUE));
            CREATE DOMAIN trip AS inner_trip;
            CREATE FUNCTION step(bool, int) RETURNS bool LANGUAGE sql AS 'SELECT travel($2)';
            CREATE AGGREGATE tour(int) (sfunc = step, stype = bool);
            CREATE FUNCTION pick(a int, b bool = travel(1)) RETURNS bool IMMUTABLE
                LANGUAGE sql AS 'SELECT b'""")
        for call in ("1::trip > 0", "tour(1)", "tour(1) OVER ()", "pick(1)", "pick(a => 1)"):
            with self.subTest(call):
                self.same(f"SELECT id FROM part WHERE (SELECT {call}) AND {DAY}")

    def test_condition_of_a_trigger_after_the_write(self):
        self.db.run("""CREATE TRIGGER t AFTER INSERT ON probe FOR EACH ROW WHEN (travel(NEW.a))
                       EXECUTE FUNCTION on_write()""")
        self.same(f"INSERT INTO probe SELECT id FROM part WHERE {DAY} RETURNING a")

    def test_check_of_the_written_table(self):
        self.db.run("ALTER TABLE probe ADD CHECK (travel(a)) NOT VALID")
        self.same(f"INSERT INTO probe SELECT id FROM part WHERE {DAY} RETURNING a")

    def test_harmless_checks_keep_the_range(self):
        self.db.run("""
            CREATE DOMAIN positive AS int CHECK (VALUE > 0);
            ALTER TABLE probe ADD CHECK (a > 0)""")
        query = f"INSERT INTO probe SELECT id::positive FROM ev WHERE {DAY}"
        self.assertIn("Index Cond", self.db.plan(query))

    def test_trigger_added_to_a_partition_after_planning(self):
        self.db.run("""
            CREATE TABLE sink (id int) PARTITION BY LIST (id);
            CREATE TABLE sink_all PARTITION OF sink DEFAULT;
            CREATE FUNCTION go_west() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN SET LOCAL TimeZone = 'America/Lima'; RETURN NEW; END $$""")
        self.same(f"""
            DEALLOCATE ALL;
            PREPARE p AS INSERT INTO sink SELECT id FROM ev WHERE {DAY} RETURNING id;
            EXECUTE p;
            CREATE TRIGGER t BEFORE INSERT ON sink_all FOR EACH ROW EXECUTE FUNCTION go_west();
            EXECUTE p""")

    def test_rule_that_runs_first(self):
        self.db.run(
            f"CREATE RULE r AS ON DELETE TO ev DO ALSO INSERT INTO probe VALUES (length({TOKYO}))"
        )
        self.same(f"DELETE FROM ev WHERE {DAY} RETURNING id")

    def test_between_the_fetches_of_a_cursor(self):
        self.same(f"""DECLARE c NO SCROLL CURSOR FOR SELECT id FROM ev WHERE {DAY};
                      FETCH c; SET TimeZone = 'America/Los_Angeles'; FETCH ALL c""")

    def test_in_the_body_of_a_loop(self):
        self.db.run("SET enable_seqscan = off")
        self.same("SELECT * FROM loop_ids()")

    def test_between_bind_and_execute(self):
        def run(query, *parameters):
            self.db.bind("p", query, *parameters)
            self.db.run("SET TimeZone = 'Asia/Tokyo'")
            return self.db.fetch("p").rows

        for settings in ("", PARALLEL):
            self.db.run(settings)
            for table in ("ev", "part"):
                self.same(lambda t=table: run(f"SELECT id FROM {t} WHERE {DAY}"))
                query = f"SELECT id FROM {table} WHERE ts::date = $1"
                self.same(lambda q=query: run(q, "2024-03-10"))

    def test_no_workers_though_pruning_runs_a_query(self):
        """They would prune as they start, which the leader of a named portal has not."""
        self.db.run(f"""{PARALLEL}
            CREATE FUNCTION newest() RETURNS timestamptz STABLE PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT max(ts) FROM ev); END';
            CREATE FUNCTION process() RETURNS int PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN RETURN pg_backend_pid(); END'""")
        query = f"""SELECT max(process()) FROM part WHERE {DAY}
                    UNION ALL SELECT max(process()) FROM part WHERE ts = newest()"""
        self.assertIn("Gather", self.db.plan(query))
        self.db.bind("p", query)
        self.assertEqual(self.db.fetch("p").rows, self.db.rows("SELECT pg_backend_pid()") * 2)

    def test_a_named_portal_still_prunes(self):
        scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'early'"
        before = self.db.value(scans)
        self.db.bind("p", "SELECT id FROM part WHERE ts::date = $1", "2024-03-15")
        self.assertEqual(len(self.db.fetch("p").rows), 144)
        self.assertEqual(self.db.value(scans), before)


class Barriers(Guards):
    def test_column_of_another_relation(self):
        self.same("""SELECT id FROM probe p,
                     LATERAL (SELECT id, p.c FROM barred UNION ALL SELECT id, p.c FROM barred) u
                     WHERE floor(u.c) = 3""")

    def test_volatile_column(self):
        self.same("""
            CREATE SEQUENCE counter;
            CREATE VIEW counted WITH (security_barrier) AS SELECT x, nextval('counter') FROM ev;
            SELECT * FROM counted WHERE floor(x) = 3""")

    def test_workers_have_no_outer_row(self):
        self.db.run(f"""{PARALLEL} SET enable_seqscan = off; CREATE INDEX ON part (ts);
                        CREATE VIEW parts WITH (security_barrier) AS SELECT * FROM part WHERE id > 0""")
        for view in ("barred", "parts"):
            query = f"""SELECT (SELECT count(*) FROM {view} WHERE ts::date <= date '2024-03-10' + a)
                        FROM probe"""
            self.same(query)
            # Some releases count an outer column as data that a bound could leak.
            if "not leakproof" not in str(self.db.rows(f"SELECT caseopt.explain($${query}$$)")):
                self.assertPlan(query, "Index Cond")

    def test_workers_do_not_prune_by_a_restricted_function(self):
        self.db.run(f"""
            CREATE VIEW parts WITH (security_barrier) AS SELECT * FROM part WHERE id > 0;
            CREATE TEMP TABLE choice AS SELECT date '2024-03-15' AS day;
            CREATE FUNCTION chosen() RETURNS date STABLE PARALLEL RESTRICTED LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT day FROM choice); END';
            {PARALLEL} SET enable_seqscan = off""")
        self.same("SELECT count(*) FROM parts WHERE ts::date = chosen()")

        self.db.run("RESET enable_seqscan; CREATE DOMAIN past AS date CHECK (VALUE <= chosen())")
        for query in [
            "count(*) FROM part WHERE ts::date = chosen()",
            "count(*) FROM part WHERE ts::date = date '2024-03-15'::past",
            "count(*) FILTER (WHERE ts = chosen()) FROM part",
        ]:
            beside_workers = f"SELECT (SELECT max(x) FROM ev), {query}"
            with self.subTest(query):
                self.same(beside_workers)
                self.assertPlan(beside_workers, "Gather")

    def test_row_that_moves_into_the_range_while_locked(self):
        # The scan passes the first row on, and LockRows returns its later version.
        writer, watcher = self.home.connect(), self.home.connect()
        writer.run("BEGIN; UPDATE ev SET ts = '2024-03-10 12:00Z' WHERE id = 1")
        self.addCleanup(writer.run, "UPDATE ev SET ts = '2024-03-01 00:10Z' WHERE id = 1")
        self.addCleanup(self.db.run, "ROLLBACK; BEGIN")

        def commit():
            blocked = f"SELECT {self.db.pid} IN (SELECT pid FROM pg_locks WHERE NOT granted)"
            try:
                self.wait_until(watcher, blocked, 10)
            finally:
                writer.run("COMMIT")

        thread = threading.Thread(target=commit)
        thread.start()
        rows = self.db.rows(f"SELECT id FROM barred WHERE {DAY} FOR UPDATE")
        thread.join()
        self.assertIn(("1",), rows)

    def test_group_under_a_nondeterministic_collation(self):
        self.require_collation(self.db, "und-x-icu")
        self.db.run("""
            CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE tag (name text COLLATE anycase); INSERT INTO tag VALUES ('ab'), ('AB');
            CREATE VIEW tags WITH (security_barrier) AS SELECT name, count(*) FROM tag GROUP BY 1""")
        self.same("""SELECT * FROM tags WHERE left(name, 1) COLLATE "C" >= 'a'""")
        self.db.run("""
            CREATE VIEW recollated WITH (security_barrier) AS
            SELECT name COLLATE "C" AS name, count(*) FROM tag GROUP BY tag.name""")
        self.same("SELECT * FROM recollated WHERE left(name, 1) = 'a'")

    def test_group_of_a_type_with_its_own_equality(self):
        self.require("citext")
        self.db.run("""
            CREATE EXTENSION citext;
            CREATE TABLE tag (name citext, x float8); INSERT INTO tag VALUES ('ab', 1), ('AB', 1);
            CREATE VIEW tags WITH (security_barrier) AS SELECT *, count(*) FROM tag GROUP BY 1, 2""")
        self.same("SELECT * FROM tags WHERE name::text = 'ab' OR floor(x) = 7")


class Foreign(Guards):
    needs = ["postgres_fdw", "file_fdw"]

    def setUp(self):
        super().setUp()
        self.db.run(f"""
            CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{self.server.directory}', port '5432', dbname '{self.home.name}');
            CREATE USER MAPPING FOR CURRENT_USER SERVER self;
            CREATE FOREIGN TABLE far (ts timestamptz) SERVER self OPTIONS (table_name 'ev')""")

    def test_min_and_max(self):
        query = "SELECT min(ts), max(ts) FROM far WHERE ts::date = (SELECT date '2024-03-10')"
        self.same(query)
        self.assertIn("ts >= $1", self.db.plan(query, "VERBOSE"))

    def test_comparand_that_follows_the_wrappers_settings(self):
        self.db.run("""
            CREATE FUNCTION chosen() RETURNS date STABLE PARALLEL SAFE LANGUAGE plpgsql
                AS $$ BEGIN RETURN (SELECT date '2024-03-10' + min(a) FROM probe); END $$;
            CREATE DOMAIN listed AS date CHECK (VALUE < chosen());
            SET DateStyle = German""")
        for day in (
            "chosen()",
            "(SELECT chosen())",
            "(SELECT (SELECT chosen()))",
            "(SELECT (SELECT chosen() + a) FROM probe WHERE a = 1)",
            "date '2024-03-10'::listed",
            "date '2024-03-01' + length(current_schema)",
            "date '2024-03-01' + length(current_setting('DateStyle'))",
            "date '2024-03-10' + strpos(current_date::text, '.')",
        ):
            with self.subTest(day):
                self.same(f"SELECT ts FROM far WHERE ts::date = {day}")

    def test_constants_of_an_aggregation_that_could_be_sent(self):
        for setting, constant in {
            "DateStyle = German": "date '1969-07-02'",
            "IntervalStyle = sql_standard": "interval '-1 day -1 hour'",
            "extra_float_digits = -14": "float8 '1.25'",
        }.items():
            with self.subTest(setting):
                query = f"SELECT count(*), max({constant})::text FROM far WHERE {DAY}"
                self.assertIn("max(", self.remote_sql(query))
                self.db.run(f"SET {setting}")
                self.assertNotIn("max(", self.remote_sql(query))
                self.same(query)
                self.db.run(f"RESET {setting.split()[0]}")

    def test_comparand_from_a_cte(self):
        self.db.run("SET DateStyle = German")
        self.same("""WITH p AS MATERIALIZED (SELECT day, day::text AS shown
                                             FROM probe, CAST(date '2024-03-09' + a AS date) day LIMIT 1)
                     SELECT count(*), (SELECT shown FROM p) FROM far WHERE ts::date = (SELECT day FROM p)""")

    def test_comparand_that_parses_an_interval(self):
        self.db.run("""CREATE SERVER lines FOREIGN DATA WRAPPER file_fdw;
                       CREATE TABLE spans (span interval);
                       CREATE FOREIGN TABLE line () INHERITS (spans) SERVER lines
                           OPTIONS (program 'echo "-1 24:00:00"');
                       SET IntervalStyle = sql_standard""")
        sources = ["line", "(SELECT * FROM spans OFFSET 0) s"]
        if self.major >= 17:
            text = """'"-1 24:00:00"', '$'"""
            sources.append(f"json_table({text} COLUMNS (span interval PATH '$'))")
            sources.append(f"json_value({text} RETURNING interval) span")
        for source in sources:
            with self.subTest(source):
                day = f"(SELECT (date '2024-03-10' + span)::date FROM {source})"
                self.same(f"SELECT ts FROM far WHERE ts::date = {day}")

    def test_comparand_that_prints_a_float(self):
        self.db.run("SET extra_float_digits = 0")
        printed = "(SELECT float8 '0.9999999999999999' * a FROM probe WHERE a = 1)::text::numeric"
        self.same(f"SELECT ts FROM far WHERE ts::date = date '2024-03-09' + floor({printed})::int")

    def test_remote_column_of_another_type_declared_as_text(self):
        self.db.run("""CREATE FOREIGN TABLE kinds (oid text) SERVER self
                       OPTIONS (schema_name 'pg_catalog', table_name 'pg_class')""")
        self.same("SELECT oid FROM kinds WHERE coalesce(oid, 'none') IN ('1259', 'other')")

    def remote_sql(self, query):
        return self.db.plan(query, "VERBOSE").partition("Remote SQL")[2]

    def test_lateral_comparand(self):
        self.same("""SELECT count(*) FROM (SELECT date '2024-03-10' + a AS day FROM probe OFFSET 0) p,
                     LATERAL (SELECT ts, p.day FROM far UNION ALL SELECT ts, p.day FROM far) u
                     WHERE u.ts::date = u.day""")

    def test_semi_join_with_a_local_condition(self):
        query = f"""SELECT ts FROM far a WHERE {DAY} AND EXISTS
                    (SELECT FROM far b WHERE b.ts = a.ts AND b.ts::date >= a.ts::date)"""
        self.db.run("SET enable_hashjoin = off; SET enable_mergejoin = off")
        self.same(query)
        self.assertRegex(self.db.plan(query, "VERBOSE"), "Remote SQL.*ts >= ")

    def test_another_wrapper_gets_no_range(self):
        self.db.run("""CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
                       CREATE FOREIGN TABLE f (x float8) SERVER files OPTIONS (program 'seq 9')""")
        query = "SELECT x FROM f WHERE 100 - x < 95"
        self.assertPlan(query, r"Filter: \(\('100'::double precision - x\) <")
        self.assertIn(
            "only postgres_fdw", self.db.value(f"SELECT detail FROM caseopt.explain('{query}')")
        )


class Pruning(Guards):
    setup = """
        CREATE TABLE top (zone int, tenant int, ts timestamp) PARTITION BY LIST (zone);
        CREATE TABLE log PARTITION OF top FOR VALUES IN (1) PARTITION BY RANGE (tenant, ts);
        CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (1, MINVALUE) TO (1, MAXVALUE);
        CREATE TABLE log_rest PARTITION OF log DEFAULT;
        INSERT INTO top SELECT 1, t, date '2024-01-01' + d
        FROM generate_series(1, 3) t, generate_series(0, 9) d;
        CREATE INDEX ON top (tenant, ts);
        CREATE TABLE rump (x float8) PARTITION BY RANGE (x);
        CREATE TABLE rump_low PARTITION OF rump FOR VALUES FROM (0) TO (5);
        CREATE TABLE rump_rest PARTITION OF rump DEFAULT;
        INSERT INTO rump VALUES (1), (5), (7), (NULL);"""

    def test_default_under_a_key_of_two_columns(self):
        self.db.run(
            "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off"
        )
        for table in ("log", "top"):
            for day in ("'2024-01-05'", "(SELECT date '2024-01-05')"):
                self.same(f"SELECT * FROM {table} WHERE tenant = 2 AND ts::date >= {day}")
            self.same(f"""SELECT * FROM probe LEFT JOIN {table}
                          ON tenant = 2 AND ts::date >= date '2024-01-05' + a""")

    def test_the_other_partitions_of_such_a_table_are_pruned(self):
        self.assertNotIn("log_1", self.db.plan("SELECT * FROM top WHERE tenant + 1 = 4"))

    def test_workers_prune_by_a_subquery_in_an_impossible_arm(self):
        self.db.run("CREATE TABLE sale (region text, at timestamp) PARTITION BY LIST (region)")
        for name in "abc":
            self.db.run(f"""CREATE TABLE sale_{name} PARTITION OF sale FOR VALUES IN ('{name}');
                            INSERT INTO sale SELECT '{name}', ts FROM ev""")
        self.db.run(PARALLEL)
        query = """SELECT count(*) FROM sale
                   WHERE (date_trunc('month', at) = '2024-03-15' AND region = (SELECT text 'a'))
                      OR (date_trunc('month', at) = '2024-03-01' AND region IN ('b', 'c'))"""
        self.same(query)
        self.assertPlan(query, "Workers Launched: [1-9]")
        self.assertNotIn("sale_a", self.db.plan(query))

    def test_workers_do_not_prune_by_a_filter_that_an_index_implies(self):
        self.db.run(f"""
            CREATE TABLE priced (x numeric) PARTITION BY RANGE (x);
            CREATE TABLE cheap PARTITION OF priced FOR VALUES FROM (0) TO (20);
            CREATE TABLE dear PARTITION OF priced FOR VALUES FROM (20) TO (100);
            INSERT INTO priced SELECT x FROM ev;
            CREATE INDEX ON priced (x) WHERE x < 50;
            ANALYZE priced;
            SET enable_seqscan = off; SET enable_bitmapscan = off; {PARALLEL}""")
        query = "SELECT sum(x) FROM priced WHERE x < 40 AND (x < 60 OR floor(x) = (SELECT 5.0))"
        self.same(query)
        self.assertPlan(query, "Workers Launched: [1-9]")
        self.db.run("RESET enable_seqscan; SET max_parallel_workers_per_gather = 0")
        self.assertPlan(
            "SELECT x FROM priced WHERE floor(x) = (SELECT 4.0)", r"on dear \w+ \(never"
        )

    def test_workers_do_not_prune_by_an_arm_that_each_partition_rules_out(self):
        self.db.run(f"""
            CREATE TABLE priced (x numeric, y int) PARTITION BY RANGE (x);
            CREATE TABLE cheap PARTITION OF priced (y NOT NULL) FOR VALUES FROM (0) TO (20);
            CREATE TABLE dear PARTITION OF priced (y NOT NULL) FOR VALUES FROM (20) TO (100);
            INSERT INTO priced SELECT x, 1 FROM ev;
            ANALYZE priced; {PARALLEL}""")
        for condition in (
            "y IS NULL AND floor(x) = (SELECT 4.0) OR floor(x) = (SELECT 5.0)",
            "CASE WHEN y IS NULL THEN floor(x) = (SELECT 4.0) ELSE floor(x) = (SELECT 5.0) END",
        ):
            with self.subTest(condition):
                query = f"SELECT sum(x) FROM priced WHERE {condition}"
                self.same(query)
                self.assertPlan(query, "Workers Launched: [1-9]")

    def test_not_null_in_one_partition_only(self):
        self.db.run("""
            CREATE TABLE mixed (k int, a int, b int) PARTITION BY LIST (k);
            CREATE TABLE mixed_1 PARTITION OF mixed (a NOT NULL) FOR VALUES IN (1);
            CREATE TABLE mixed_2 PARTITION OF mixed FOR VALUES IN (2);
            CREATE INDEX ON mixed (a);
            CREATE INDEX ON mixed (b);
            INSERT INTO mixed VALUES (1, 1, NULL), (2, NULL, NULL), (2, 5, NULL), (2, NULL, 7)""")
        self.same("SELECT * FROM mixed WHERE coalesce(nullif(a, 0), b) = 7")
        self.same("SELECT * FROM mixed WHERE (CASE WHEN k > 0 THEN a ELSE b END) IS NULL")

    def test_not_null_beside_a_range(self):
        """The range alone prunes, since some releases would lose the default with both."""
        query = "SELECT x FROM rump WHERE floor(x) IN (5, 7) AND x IS NOT NULL"
        self.same(query)
        self.assertNotIn("rump_low", self.db.plan(query))
        late = "SELECT x FROM rump WHERE floor(x) IN ((SELECT 5), (SELECT 7)) AND x IS NOT NULL"
        self.same(late)
        self.assertPlan(late, r"on rump_low \w+ \(actual")


class Cursors(Guards):
    setup = """
        CREATE TABLE scattered AS
        SELECT i AS id, (hashint4(i) & 1023) / 10.0::float8 AS x, repeat('x', 100) AS pad
        FROM generate_series(1, 5000) i;
        CREATE INDEX ON scattered (x); CREATE INDEX ON scattered (id); ANALYZE scattered;"""
    BITMAP = "SELECT 1 FROM scattered WHERE floor(x) = 3"

    def test_current_of_needs_every_partition(self):
        for lock in ("", "FOR UPDATE"):
            for day in ("'2024-03-15'", "current_date - (current_date - '2024-03-15')"):
                self.same(f"""DECLARE c CURSOR FOR SELECT * FROM part
                              WHERE (ts AT TIME ZONE INTERVAL '0')::date = {day} {lock};
                              FETCH c; UPDATE part SET k = 9 WHERE CURRENT OF c RETURNING id""")

    def test_current_of_needs_a_plain_scan(self):
        self.same("""DECLARE c NO SCROLL CURSOR FOR
                     SELECT * FROM scattered WHERE floor(x * 10) = 30 ORDER BY id;
                     FETCH c; DELETE FROM scattered WHERE CURRENT OF c RETURNING id""")

    def test_going_backward(self):
        self.db.run("SET enable_indexscan = off")
        self.same(f"DECLARE c CURSOR FOR {self.BITMAP}; FETCH 2 c; FETCH PRIOR c")

    def test_a_cursor_that_loses_nothing_keeps_its_range(self):
        for kind in ("SCROLL", "NO SCROLL"):
            self.assertIn("Index Cond", self.db.plan(f"DECLARE c {kind} CURSOR FOR {self.BITMAP}"))


class Evaluation(Guards):
    def test_last_resort_that_no_row_reaches(self):
        self.db.run("CREATE TABLE item AS SELECT '2024-01-01'::text AS s, date '2024-01-01' AS d")
        self.same("SELECT * FROM item WHERE d = to_date(coalesce(s, 'n/a'), 'YYYY-MM-DD')")

    def test_cheaper_or_stays_behind_its_guard(self):
        self.same("SELECT id FROM ev WHERE (id + 1 = 3 OR 100 / k > 60) AND abs(k * 2) > 0")

    def test_clock_arithmetic_that_no_row_reaches(self):
        arm = "CASE WHEN k < 0 THEN ts > {} ELSE ts < '2024-03-02' END"
        for condition in (
            "ts > timestamp '2024-03-10' AT TIME ZONE coalesce(left('UTC', k + 3), 'unknown')",
            "ts < localtimestamp AT TIME ZONE coalesce(left('UTC', k + 3), '')",
            "coalesce(ts::date, '5874897-12-31') + 1 > '2024-03-10'",
            arm.format("date_trunc('fortnight', now())"),
            arm.format("now() + interval '1000000 years'"),
        ):
            with self.subTest(condition):
                self.same(f"SELECT id FROM ev WHERE {condition}")
        working = arm.format("date_trunc('week', now()) + interval '1 year'")
        self.assertPlan(f"SELECT id FROM ev WHERE {working}", "Index Cond")

    def test_pattern_of_an_unreached_arm_is_not_estimated(self):
        self.db.run("CREATE TABLE word AS SELECT id, k::text AS w FROM ev; ANALYZE word")
        self.same("SELECT id FROM word WHERE CASE WHEN id < 0 THEN w ~ '(' ELSE id < 5 END")

    def test_times_compared_across_a_clock_change(self):
        self.db.run("SET TimeZone = 'America/New_York'; SET enable_seqscan = off")
        for label in "ac":
            query = f"""SELECT id FROM ev WHERE CASE WHEN ts < timestamp '2024-03-10 02:30' THEN 'a'
                        WHEN ts < timestamp '2024-03-10 03:00' THEN 'b' ELSE 'c' END = '{label}'"""
            self.same(query)
            self.assertPlan(query, "Index Cond")


class StaleFields(Guards):
    setup = """
        CREATE TABLE visit (id int PRIMARY KEY, ts timestamp);
        INSERT INTO visit SELECT i, timestamp '2024-01-01' + i / 3 * interval '1 day'
        FROM generate_series(1, 300) i;
        CREATE INDEX ON visit (ts);
        CREATE TABLE days AS SELECT i, date '2024-01-02' + i % 2 AS day FROM generate_series(1, 300) i;
        CREATE TABLE ids AS SELECT i, 3 + i % 2 * 3 + (i > 2)::int AS id FROM generate_series(1, 300) i;
        CREATE TABLE soft AS SELECT i % 50 AS owner, nullif(i % 7 = 0, i % 11 = 0) AS deleted,
                                    repeat('x', 200) AS pad FROM generate_series(1, 10000) i;
        CREATE INDEX ON soft (owner) WHERE NOT coalesce(deleted, false);
        ANALYZE;"""

    def test_memoize_counts_no_hint(self):
        self.db.run("SET enable_hashjoin = off; SET enable_mergejoin = off")
        self.same("""SELECT count(v.id) FROM days d JOIN ids USING (i)
                     LEFT JOIN visit v ON v.ts::date = d.day AND v.id = ids.id""")

    def test_partial_index_stays_index_only(self):
        query = "SELECT count(*) FROM soft WHERE owner = 7 AND NOT coalesce(deleted, false)"
        self.assertPlan(query, "Index Only Scan")


class TextIndexes(Guards):
    def test_any_index_that_compares_bytes(self):
        self.db.run("SET plan_cache_mode = force_generic_plan")
        for column in ('COLLATE "C"', 'COLLATE "POSIX"', ""):
            for key in ('COLLATE "C"', 'COLLATE "POSIX"', "text_pattern_ops"):
                self.db.run(f"""SAVEPOINT t; CREATE TABLE word (c text {column});
                                INSERT INTO word SELECT md5(id::text) FROM ev;
                                CREATE INDEX ON word (c {key}); ANALYZE word""")
                for test in ("""COLLATE "C" > 'fe'""", "= 'ab'", "= (SELECT 'ab')"):
                    with self.subTest(column=column, key=key, test=test):
                        self.same(f"SELECT c FROM word WHERE left(c, 2) {test}")
                        self.assertPlan(f"SELECT c FROM word WHERE left(c, 2) {test}", "Index Cond")
                self.db.run("ROLLBACK TO t")


if __name__ == "__main__":
    harness.main()
