"""caseopt.track, caseopt.statements and caseopt.reset()."""

from typing import ClassVar

import features
import harness
import tracking
from tracking import OBSERVE, POINT, RANGE, TRACK, query_id, recorded

SHARED = ("TABLE caseopt.statements", "TABLE caseopt.advice", "SELECT caseopt.reset()")
PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
    SET parallel_leader_participation = off
"""


class Counting(tracking.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.database(f"{features.SETUP}; CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN")

    def setUp(self):
        self.db = self.shop.connect(settings=TRACK)
        self.db.run("SELECT caseopt.reset()")

    def test_sides_and_speedup(self):
        db = self.db
        means = "stock_mean_time > 0, caseopt_mean_time > 0, speedup = stock_mean_time / caseopt_mean_time"
        db.run(RANGE.sql)
        db.run(RANGE.sql.replace("30", "31"))
        self.assertEqual(recorded(db, RANGE.sql), ("0", "2"))
        self.assertEqual(recorded(db, RANGE.sql, means), (None, "t", None))
        db.run("SET caseopt.enabled = off")
        db.run(RANGE.sql)
        self.assertEqual(recorded(db, RANGE.sql), ("1", "2"))
        self.assertEqual(recorded(db, RANGE.sql, means), ("t", "t", "t"))
        self.assertEqual(recorded(db, RANGE.sql, "reason"), ("caseopt.enabled is off",))

    def test_features(self):
        for name, feature in [
            ("range", "range_replaces"),
            ("run-time range", "range_rechecked"),
            ("scan", "case_scan"),
            ("aggregate", "case_agg"),
            ("lookup", "lookup"),
        ]:
            with self.subTest(name):
                sql = features.QUERIES[name].sql
                self.db.run(sql)
                columns = f"'{feature}' = ANY (features), reason"
                self.assertEqual(recorded(self.db, sql, columns), ("t", None))

    def test_tracking_changes_no_plan(self):
        untracked = self.shop.connect()
        for query in features.QUERIES.values():
            self.assertEqual(self.db.plan(query.sql, "COSTS"), untracked.plan(query.sql, "COSTS"))

    def test_no_literal_is_kept(self):
        for sql in (
            "SELECT id FROM item WHERE floor(weight) = 987654",
            "SELECT id FROM item WHERE md5(id::text) = 'secret 987654'",
        ):
            self.db.run(sql)
        self.assertEqual(recorded(self.db, sql, "reason"), ("no rule for md5(text)",))
        self.assertNotIn(
            "987654", self.db.text("SELECT (features, reason) FROM caseopt.statements")
        )

    def test_fast_path_is_counted(self):
        self.db.prepare("point", POINT)
        self.db.execute("point")
        self.assertEqual(recorded(self.db, POINT, "reason"), ("no enabled feature applies to it",))
        self.db.run("SET caseopt.enabled = off")
        self.db.execute("point")
        self.assertEqual(recorded(self.db, POINT), ("1", "1"))

    def test_off_counts_nothing(self):
        self.db.run("SET caseopt.track = off")
        self.db.run(f"SELECT caseopt.reset(); {RANGE.sql}; {POINT}")
        self.assertEqual(self.db.rows("TABLE caseopt.statements"), [])

    def test_statement_prepared_before_tracking(self):
        db = self.shop.connect()
        db.prepare("early", RANGE.sql)
        db.execute("early")
        db.run("SET caseopt.track = on")
        db.execute("early")
        self.assertEqual(
            recorded(db, RANGE.sql, "caseopt_calls, features"), ("1", "{range_replaces}")
        )

    def test_cached_plan_outlives_a_reset(self):
        self.db.prepare("cached", RANGE.sql)
        self.db.execute("cached")
        self.db.run("SELECT caseopt.reset()")
        self.assertIsNone(recorded(self.db, RANGE.sql))
        self.db.execute("cached")
        self.assertEqual(
            recorded(self.db, RANGE.sql, "caseopt_calls, features"), ("1", "{range_replaces}")
        )

    def test_call_counts_on_the_side_of_its_plan(self):
        """The setting changes after planning has begun, and before the executor starts."""
        self.db.run(
            "CREATE FUNCTION pg_temp.switch_off() RETURNS int IMMUTABLE LANGUAGE plpgsql"
            " AS $$BEGIN PERFORM set_config('caseopt.enabled', 'off', false); RETURN 1; END$$"
        )
        sql = f"{RANGE.sql} AND id > pg_temp.switch_off()"
        self.db.run(sql)
        self.assertEqual(recorded(self.db, sql), ("0", "1"))

    def test_portal_counts_once(self):
        sql = "SELECT id FROM item WHERE floor(weight) = 30"
        self.db.run("BEGIN")
        self.db.bind("portal", sql)
        self.db.fetch("portal", 2)
        self.db.run("SET caseopt.enabled = off")
        self.db.fetch("portal")
        self.db.run("COMMIT")
        self.assertEqual(recorded(self.db, sql), ("0", "1"))

    def test_parallel_query_counts_once(self):
        sql = features.QUERIES["aggregate"].sql
        self.db.run(PARALLEL)
        self.assertRegex(self.db.plan(sql, "ANALYZE"), "Workers Launched: [1-9]")
        self.db.run("SELECT caseopt.reset()")
        self.db.run(sql)
        self.assertEqual(recorded(self.db, sql), ("0", "1"))

    def test_errors(self):
        sql = "SELECT sum(1 / (id - {})) FROM item"
        self.db.run(sql.format(0))
        with self.assertSqlstate("22012"):
            self.db.run(sql.format(5))
        self.db.run(f"DO $$BEGIN PERFORM ({sql.format(5)}); EXCEPTION WHEN OTHERS THEN END$$")
        self.db.run(sql.format(0))
        self.assertEqual(recorded(self.db, sql.format(0)), ("0", "2"))

    def test_statement_without_an_id(self):
        self.db.run("SET compute_query_id = off")
        self.db.run(RANGE.sql)
        self.assertEqual(self.db.rows("SELECT FROM caseopt.statements WHERE queryid = 0"), [])

    def test_roles(self):
        admin = self.db
        admin.run("ALTER ROLE ann SET caseopt.track = on")
        ann, bob = self.shop.connect("ann"), self.shop.connect("bob")
        ann.run(RANGE.sql)
        anns = "SELECT queryid, features FROM caseopt.statements WHERE userid = 'ann'::regrole"
        seen = (str(query_id(admin, RANGE.sql)), "{range_replaces}")
        self.assertEqual(bob.rows(anns), [(None, None)])
        self.assertIn(seen, ann.rows(anns))
        admin.run("GRANT pg_read_all_stats TO bob")
        self.assertIn(seen, bob.rows(anns))

        for sql in ("SET caseopt.track = on", "SELECT caseopt.reset()"):
            with self.assertSqlstate("42501"):
                bob.run(sql)
        admin.run("GRANT EXECUTE ON FUNCTION caseopt.reset TO bob")
        bob.run("SELECT caseopt.reset()")
        self.assertEqual(bob.rows(anns), [])

    def test_function_of_another_database_is_not_named(self):
        sql = "SELECT id FROM item WHERE sin(weight) > 2"
        self.db.run(sql)
        reason = f"SELECT reason FROM caseopt.statements WHERE queryid = {query_id(self.db, sql)}"
        self.assertEqual(self.database().connect().value(reason), "no rule for ...")

    def test_needs_the_extension_at_1_1(self):
        db = self.database(features.SETUP, caseopt=False).connect(settings=TRACK)
        db.run(RANGE.sql)
        db.run("CREATE EXTENSION caseopt VERSION '1.0'")
        db.prepare("cached", RANGE.sql)
        db.execute("cached")
        db.run("ALTER EXTENSION caseopt UPDATE")
        self.assertIsNone(recorded(db, RANGE.sql))
        db.execute("cached")
        self.assertEqual(
            recorded(db, RANGE.sql, "caseopt_calls, features"), ("1", "{range_replaces}")
        )

    def test_hot_standby(self):
        db = self.shop.on(self.cluster(primary=self.server)).connect(settings=OBSERVE | TRACK)
        sql = "SELECT count(*) FROM item WHERE floor(price) = 3"
        db.run(sql)
        db.run("SET caseopt.observe = off")
        db.run(sql)
        self.assertEqual(recorded(db, sql), ("1", "1"))
        self.assertEqual(db.value("SELECT calls FROM caseopt.advice"), "2")
        db.run("SELECT caseopt.reset()")
        self.assertIsNone(recorded(db, sql))


class FullTable(tracking.TestCase):
    settings: ClassVar[dict] = {**tracking.TestCase.settings, "caseopt.max_statements": 100}

    def test_least_used_go(self):
        db = self.database(features.SETUP).connect(settings=TRACK)
        free = "SELECT size FROM pg_shmem_allocations WHERE name IS NULL"
        before = db.value(free)
        db.run(f"{POINT};" * 5)
        for number in range(1000):
            db.run("SELECT " + ", ".join(("1", "true")[int(bit)] for bit in f"{number:010b}"))
        self.assertIn(int(db.value("SELECT count(*) FROM caseopt.statements")), range(90, 101))
        self.assertEqual(recorded(db, POINT), ("0", "5"))
        self.assertEqual(db.value(free), before)


class WithStatStatements(tracking.TestCase):
    needs: ClassVar[list] = ["pg_stat_statements"]

    def test_join_in_either_order(self):
        for libraries in ("caseopt, pg_stat_statements", "pg_stat_statements, caseopt"):
            with self.subTest(libraries):
                cluster = self.cluster({"shared_preload_libraries": libraries})
                database = self.database(features.SETUP, extensions=self.needs, cluster=cluster)
                db = database.connect(settings=TRACK)
                db.run(RANGE.sql)
                joined = db.rows(
                    "SELECT calls, caseopt_calls, mean_exec_time = caseopt_mean_time,"
                    " shared_blks_hit > 0"
                    " FROM caseopt.statements JOIN pg_stat_statements USING (userid, dbid, queryid)"
                    " WHERE query LIKE '%floor%'"
                )
                self.assertEqual(joined, [("1", "1", "t", "t")])


class WithoutSharedMemory(features.TestCase):
    settings: ClassVar[dict] = {"shared_preload_libraries": "plpgsql"}

    def test_hint_fixes_it(self):
        database = self.database(f"{features.SETUP}; CREATE ROLE ann LOGIN")
        db = database.connect(settings=TRACK)
        self.assertQueries(db, self.stock_answers(), rewritten=True)
        command = "ALTER SYSTEM SET shared_preload_libraries = 'plpgsql', 'caseopt';"
        for sql in SHARED:
            with self.assertSqlstate("55000") as caught:
                db.run(sql)
            self.assertEqual(caught.exception.hint, command)
        with self.assertSqlstate("55000") as caught:
            database.connect("ann").run(SHARED[0])
        self.assertNotIn("plpgsql", caught.exception.hint)

        db.run("SET caseopt.observe = on")
        self.assertNotRegex(db.plan(RANGE.sql), RANGE.mark)

        db.run(command)
        self.server.stop()
        self.server.start()
        self.assertEqual(database.connect().rows(SHARED[0]), [])


if __name__ == "__main__":
    harness.main()
