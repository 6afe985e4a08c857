"""caseopt.observe and caseopt.skip_queries: stock's plans and types, on request."""

import features
import harness
import tracking
from tracking import OBSERVE, RANGE, TRACK, query_id, recorded

PADDED = "SELECT coalesce(price, 0) FROM (SELECT NULL::numeric(12,2) AS price) t"

# Each planning of a call runs the function once.
COUNTED = """
    CREATE SEQUENCE plannings;
    CREATE TABLE journal (planning bigint);
    CREATE FUNCTION note(bigint) RETURNS void LANGUAGE sql AS 'INSERT INTO journal VALUES ($1)';
    CREATE FUNCTION second_fails(code text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM note(nextval('plannings'));
        IF currval('plannings') = 2 AND code <> '' THEN
            RAISE 'second planning' USING ERRCODE = code;
        END IF;
        RETURN 0;
    END $$
"""

# Two typmods of a type that caseopt does not know contradict each other.
TAGGED = """
    CREATE FUNCTION tag_in(cstring) RETURNS tag LANGUAGE internal IMMUTABLE STRICT AS 'textin';
    CREATE FUNCTION tag_out(tag) RETURNS cstring LANGUAGE internal IMMUTABLE STRICT AS 'textout';
    CREATE FUNCTION tag_typmod(cstring[]) RETURNS int LANGUAGE internal IMMUTABLE STRICT
        AS 'varchartypmodin';
    CREATE TYPE tag (INPUT = tag_in, OUTPUT = tag_out, TYPMOD_IN = tag_typmod, LIKE = text);
    CREATE TABLE tagged (a tag(3), b tag(5))
"""


def typmod(result):
    return result.columns[0].typmod


class Observe(tracking.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.database(features.SETUP)

    def test_plans_are_stocks(self):
        stock = self.shop.connect(settings={"caseopt.enabled": "off"})
        db = self.shop.connect(settings=OBSERVE)
        db.run("SELECT caseopt.reset()")
        self.assertQueries(db, self.stock_answers(), rewritten=False)
        for name, query in features.QUERIES.items():
            with self.subTest(name):
                self.assertEqual(db.plan(query.sql, "COSTS"), stock.plan(query.sql, "COSTS"))
                columns = "stock_calls, caseopt_calls, features <> '{}', reason"
                self.assertEqual(recorded(db, query.sql, columns), ("1", "0", "t", None))

    def test_cached_plan_follows(self):
        db = self.shop.connect(settings=TRACK)
        db.prepare("cached", RANGE.sql)
        for value in ("on", "off", "on"):
            db.run(f"SET caseopt.observe = {value}")
            self.assertEqual("Index Cond" in db.plan("EXECUTE cached"), value == "off")

    def test_types_are_stocks(self):
        db = self.shop.connect(settings={"caseopt.keep_typmod": "on", "caseopt.pad_literals": "on"})
        self.assertEqual(typmod(db.run(features.TYPED)), features.NUMERIC_12_2)
        self.assertEqual(db.value(PADDED), "0.00")
        db.run("SET caseopt.observe = on")
        self.assertEqual(typmod(db.run(features.TYPED)), -1)
        self.assertEqual(db.value(PADDED), "0")
        for kind in ("VIEW", "MATERIALIZED VIEW", "TABLE"):
            db.run(f"BEGIN; CREATE {kind} made AS {features.TYPED}")
            self.assertEqual(typmod(db.run("TABLE made")), -1)
            db.run("ROLLBACK")
        db.run(f"BEGIN; DECLARE c CURSOR FOR {features.TYPED}")
        self.assertEqual(typmod(db.run("FETCH c")), -1)
        db.run("ROLLBACK")

    def test_typmod_conflict_is_no_error(self):
        db = self.database(TAGGED).connect(settings={"caseopt.on_typmod_conflict": "error"})
        sql = "SELECT coalesce(a, b) FROM tagged"
        for statement in (sql, f"EXPLAIN {sql}", f"CREATE TEMP VIEW mixed AS {sql}"):
            db.run("SET caseopt.observe = off")
            with self.assertSqlstate("42804"):
                db.run(statement)
            db.run("SET caseopt.observe = on")
            db.run(statement)

    def test_prepared_statements_survive_the_switch(self):
        admin = self.shop.connect()
        self.addCleanup(self.reconfigure, admin, "caseopt.observe", "off")
        for value in ("on", "off"):
            db = self.shop.connect()
            db.prepare("named", features.TYPED)
            db.prepare("", features.TYPED)
            self.reconfigure(admin, "caseopt.observe", value)
            admin.run("ALTER TABLE item ALTER price SET STATISTICS 100")
            self.assertEqual(db.execute("").rows, [("7.00",)])
            self.assertEqual(
                typmod(db.execute("named")), -1 if value == "on" else features.NUMERIC_12_2
            )

    def test_explain_and_log_say_so(self):
        logging = {"caseopt.log_rewrites": "on", "client_min_messages": "log"}
        db = self.shop.connect(settings=OBSERVE | logging)
        decisions = db.rows(f"SELECT kind, applied FROM caseopt.explain($${RANGE.sql}$$)")
        self.assertEqual(decisions, [("statement", "f"), ("predicate", "t")])
        db.notices.clear()
        db.run(RANGE.sql)
        self.assertIn("predicate would be rewritten", db.notices[0].message)
        self.assertEqual(
            db.value("SELECT hint FROM caseopt.status()"), "SET caseopt.observe = off;"
        )

    def test_error_in_the_trial(self):
        db = self.database(f"{features.SETUP}; {COUNTED}").connect(settings=OBSERVE)
        sql = f"{RANGE.sql} AND id > second_fails('XX000')"
        self.assertEqual(db.value(sql), db.value(RANGE.sql))
        self.assertEqual(
            recorded(db, sql, "stock_calls, features, reason"),
            ("1", "{}", "planning it with caseopt raised an error"),
        )

        db.run("ALTER SEQUENCE plannings RESTART")
        with self.assertSqlstate("57014"):
            db.run(sql.replace("XX000", "57014"))

    def test_trial_leaves_nothing_behind(self):
        db = self.database(f"{features.SETUP}; {COUNTED}").connect(settings=OBSERVE)
        db.run("BEGIN")
        db.run(f"{features.QUERIES['run-time range'].sql} AND id > second_fails('')")
        self.assertEqual(
            db.rows("SELECT planning, currval('plannings') FROM journal"), [("1", "2")]
        )
        locks = "SELECT FROM pg_locks WHERE relation = 'caseopt.registration'::regclass"
        self.assertEqual(db.rows(locks), [])

    def test_planning_inside_a_parallel_query(self):
        db = self.shop.connect(settings=OBSERVE)
        db.run(
            "CREATE FUNCTION total() RETURNS bigint PARALLEL SAFE LANGUAGE plpgsql"
            f" AS $$BEGIN RETURN ({RANGE.sql}); END$$;"
            "SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0"
        )
        sql = "SELECT max(total() + kind) FROM item WHERE id % 4000 = 0"
        self.assertIn("Gather", db.plan(sql))
        self.assertEqual(db.value(sql), db.value(RANGE.sql))


class SkipQueries(features.TestCase):
    """These need no shared memory."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.database(features.SETUP)
        cls.with_ids = cls.shop.connect(settings={"compute_query_id": "on"})

    def test_only_the_listed(self):
        ids = {name: query_id(self.with_ids, q.sql) for name, q in features.QUERIES.items()}
        db = self.shop.connect()
        for skipped in ids:
            db.run(f"SET caseopt.skip_queries = 9, {ids[skipped]}, -9, 1")
            for name, query in features.QUERIES.items():
                check = self.assertNotRegex if name == skipped else self.assertRegex
                check(db.plan(query.sql, "VERBOSE"), query.mark)

    def test_cached_plan_follows(self):
        db = self.shop.connect()
        db.prepare("cached", RANGE.sql)
        for _ in range(2):
            self.assertRegex(db.plan("EXECUTE cached"), RANGE.mark)
            db.run(f"BEGIN; SET caseopt.skip_queries = '{query_id(self.with_ids, RANGE.sql)}'")
            self.assertNotRegex(db.plan("EXECUTE cached"), RANGE.mark)
            self.assertEqual(
                db.rows(f"SELECT detail FROM caseopt.explain($${RANGE.sql}$$)"),
                [("its query id is in caseopt.skip_queries",)],
            )
            db.run("ROLLBACK")

    def test_types_are_stocks(self):
        db = self.shop.connect()
        db.prepare("cached", features.TYPED)
        db.run(f"SET caseopt.skip_queries = '{query_id(self.with_ids, features.TYPED)}'")
        self.assertEqual(typmod(db.run(features.TYPED)), -1)
        self.assertEqual(db.execute("cached").rows, [("7.00",)])

    def test_bad_values(self):
        db = self.shop.connect()
        for value in ("abc", "1x", "1,,2", "1,", "1 2", "0", '""', "1.5", "9223372036854775808"):
            with self.subTest(value), self.assertSqlstate("22023") as caught:
                db.run(f"SET caseopt.skip_queries = '{value}'")
            self.assertIn("queryid", caught.exception.hint)
        db.run("SET caseopt.skip_queries = ' -9223372036854775808 , 9223372036854775807 '")


if __name__ == "__main__":
    harness.main()
