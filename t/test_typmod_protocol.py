"""The typmods that clients are sent, and that no prepared statement fails because of them."""

import harness

SETUP = """
CREATE TABLE t AS SELECT g AS id, g % 2 = 0 AS f, (g / 4.0)::numeric(12,2) AS price
FROM generate_series(1, 3000) g;
ANALYZE t;
"""
QUERY = "SELECT CASE WHEN f THEN price END AS c FROM t"
PRICE = (12 << 16 | 2) + 4
INVALIDATE = "ALTER TABLE t ALTER id SET STATISTICS 5"


def typmod(db, query=QUERY):
    return db.run(query).columns[0].typmod


class Description(harness.TestCase):
    settings = {"caseopt.keep_typmod": "on"}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.database(SETUP)

    def assert_described(self, db, query, expected=PRICE):
        self.assertEqual(typmod(db, query), expected, "simple")
        self.assertEqual(db.prepare("", query)[0].typmod, expected, "statement")
        self.assertEqual(db.execute("").columns[0].typmod, expected, "portal")

    def test_whatever_node_is_on_top(self):
        arms = " ".join(f"WHEN {n} THEN {n}.00" for n in range(100))
        parallel = {"parallel_setup_cost": 0, "parallel_tuple_cost": 0}
        for node, query, settings in [
            ("Seq Scan", QUERY, {"caseopt.enable_case_node": "off"}),
            ("Sort", f"{QUERY} ORDER BY id", {}),
            ("Limit", f"{QUERY} LIMIT 1", {}),
            ("Aggregate|Group", f"{QUERY} GROUP BY 1", {}),
            ("Aggregate|Group", f"{QUERY} GROUP BY ROLLUP (1)", {}),
            ("Append", f"{QUERY} UNION ALL SELECT NULL", {}),
            ("SetOp", f"{QUERY} EXCEPT SELECT 1.00", {}),
            ("LockRows", f"{QUERY} FOR SHARE", {}),
            ("Result", f"{QUERY} WHERE false", {}),
            ("ProjectSet", "SELECT COALESCE(price, NULL), generate_series(1, 2) FROM t", {}),
            ("Gather", QUERY, {**parallel, "min_parallel_table_scan_size": 0}),
            (
                "Seq Scan",
                f"SELECT CASE id {arms} ELSE price END FROM t",
                {"caseopt.enable_case_node": "off"},
            ),
        ]:
            with self.subTest(query=query[:80], node=node):
                db = self.shop.connect(settings={"caseopt.case_min_rows": 10**9, **settings})
                self.assertRegex(db.plan(query).splitlines()[0], node)
                self.assert_described(db, query)

    def test_computed_by_a_case_node(self):
        db = self.shop.connect(settings={"caseopt.case_min_rows": 0})
        stock = self.shop.connect(settings={"caseopt.enabled": "off"})
        for node, query in [("CaseScan", QUERY), ("CaseAgg", f"{QUERY} GROUP BY 1")]:
            with self.subTest(node):
                self.assertIn(node, db.plan(query))
                self.assert_described(db, query)
                db.run(f"CREATE TEMP TABLE {node} AS {query}")
                self.assertEqual(typmod(db, f"TABLE {node}"), PRICE)
                self.assertCountEqual(db.rows(query), stock.rows(query))

        seen = db.rows("SELECT caseopt.type_of(CASE WHEN f THEN price END), id FROM t")
        self.assertEqual({row[0] for row in seen}, {"numeric(12,2)"})

    def test_folding_adds_no_typmod(self):
        query = "SELECT CASE WHEN true THEN price ELSE price * 2 END FROM t"
        self.assert_described(self.shop.connect(), query, -1)

    def test_cursor(self):
        db = self.shop.connect()
        db.run("BEGIN")
        db.prepare("", f"DECLARE c SCROLL CURSOR FOR {QUERY} GROUP BY 1")
        db.execute("")
        self.assert_described(db, "FETCH LAST FROM c")
        db.run("COMMIT")

    def test_setting_is_read_at_the_start(self):
        on = self.shop.connect(settings={"caseopt.enabled": "off"})
        on.run("SET caseopt.describe_typmod = off")
        self.assert_described(on, QUERY)

        off = self.shop.connect(settings={"caseopt.describe_typmod": "off"})
        off.run("SET caseopt.describe_typmod = on")
        self.assert_described(off, QUERY, -1)

        off.run(f"PREPARE p AS {QUERY}; CREATE TEMP TABLE kept AS EXECUTE p")
        self.assertEqual(typmod(off, "TABLE kept"), PRICE)

    def test_analyzed_again(self):
        db, other = self.shop.connect(), self.shop.connect()
        db.run(f"PREPARE by_sql AS {QUERY}")
        db.prepare("named", f"{QUERY} WHERE id = $1")
        db.prepare("indirect", "EXECUTE by_sql")
        for setting in ("enabled", "keep_typmod", "describe_typmod", "enable_case_node"):
            db.run(f"SET caseopt.{setting} = off")
            db.prepare("", QUERY)
            other.run(INVALIDATE)
            self.assertEqual(db.execute("").columns[0].typmod, PRICE)
            self.assertEqual(db.execute("named", 2).rows, [("0.50",)])
            self.assertEqual(db.execute("indirect").columns[0].typmod, PRICE)

    def test_prepared_statement_follows_an_altered_arm(self):
        db = self.database(SETUP).connect()
        db.run(f"PREPARE by_sql AS {QUERY} WHERE id = 2")
        db.prepare("named", f"{QUERY} WHERE id = $1")
        db.prepare("bare", "SELECT price, COALESCE(price, NULL) FROM t")
        for type_name, expected, value in [
            ("numeric(14,3)", (14 << 16 | 3) + 4, "0.500"),
            ("numeric", -1, "0.500"),
            ("numeric(12,2)", PRICE, "0.50"),
        ]:
            db.run(f"ALTER TABLE t ALTER price TYPE {type_name}")
            result = db.execute("named", 2)
            self.assertEqual((result.columns[0].typmod, result.rows), (expected, [(value,)]))
            self.assertEqual(db.rows("EXECUTE by_sql"), [(value,)])

        db.run("ALTER TABLE t ALTER price TYPE numeric(14,2)")
        with self.assertSqlstate("0A000"):
            db.execute("bare")


class Lifetime(harness.TestCase):
    settings = {"shared_preload_libraries": "caseopt", "caseopt.keep_typmod": "on"}

    def test_nothing_happens_without_the_extension(self):
        db = self.database(SETUP, caseopt=False).connect(settings={"caseopt.pad_literals": "on"})
        db.run(f"CREATE VIEW v AS {QUERY}; CREATE TABLE x AS {QUERY}")
        self.assertEqual([typmod(db, query) for query in (QUERY, "TABLE v", "TABLE x")], [-1] * 3)
        self.assertEqual(
            db.value("SELECT COALESCE(price, 0) FROM t RIGHT JOIN (SELECT) s ON false"), "0"
        )

    def test_own_create_and_drop(self):
        db = self.database(SETUP, caseopt=False).connect()
        for command, expected in [
            ("BEGIN; CREATE EXTENSION caseopt", PRICE),
            ("ROLLBACK", -1),
            ("CREATE EXTENSION caseopt", PRICE),
            ("BEGIN; DROP EXTENSION caseopt", -1),
            ("ROLLBACK", PRICE),
            ("DROP EXTENSION caseopt", -1),
        ]:
            db.run(command)
            self.assertEqual(typmod(db), expected, command)

    def test_prepared_statements_survive(self):
        database = self.database(SETUP, caseopt=False)
        for command, expected in [("CREATE", -1), ("DROP", PRICE)]:
            own, other = database.connect(), database.connect()
            own.prepare("named", QUERY)
            other.prepare("", QUERY)
            own.run(f"{command} EXTENSION caseopt; {INVALIDATE}")
            self.assertEqual(own.execute("named").columns[0].typmod, expected)
            self.assertEqual(other.execute("").columns[0].typmod, expected)


class NotPreloaded(harness.TestCase):
    def test_create_extension_acts_at_once(self):
        db = self.database(SETUP, caseopt=False).connect()
        db.run("CREATE EXTENSION caseopt")
        self.assertEqual(typmod(db), PRICE)

    def test_loaded_by_a_function(self):
        db = self.database(SETUP, caseopt=False).connect()
        db.run(f"PREPARE p AS {QUERY}")
        db.run(f"""DO $$DECLARE r record; BEGIN
            CREATE EXTENSION caseopt;
            {QUERY} INTO r;
            r.c = 0.125;
            ASSERT r.c = 0.125;
        END$$""")
        db.run(INVALIDATE)
        self.assertEqual(typmod(db, "EXECUTE p"), -1)


class QueryIds(harness.TestCase):
    needs = ["pg_stat_statements"]

    def test_same_as_stock_in_either_load_order(self):
        others = "pg_stat_statements, auto_explain"
        ids = "SELECT queryid, query FROM pg_stat_statements WHERE query ~ 'CASE' ORDER BY 1"
        with self.server.connect() as db:
            db.run(f"{SETUP}; CREATE EXTENSION pg_stat_statements")
        self.server.configure({"pg_stat_statements.track": "all"})
        self.server.configure(
            {"auto_explain.log_min_duration": 0, "auto_explain.log_verbose": "on"}
        )
        seen = []
        for libraries in (others, f"caseopt, {others}", f"{others}, caseopt"):
            self.server.stop()
            self.server.configure({"shared_preload_libraries": libraries})
            self.server.start()
            with self.server.connect() as db:
                if seen:
                    db.run("CREATE EXTENSION IF NOT EXISTS caseopt")
                db.run("SELECT pg_stat_statements_reset()")
                self.assertEqual(typmod(db), PRICE if seen else -1)
                db.run(f"BEGIN; DECLARE c CURSOR FOR {QUERY} LIMIT 1; FETCH c; CLOSE c")
                db.run(f"CREATE TABLE x AS {QUERY} ORDER BY id")
                db.run("ROLLBACK")
                seen.append(db.rows(ids))
        self.assertGreaterEqual(len(seen[0]), 3)
        self.assertEqual(seen, [seen[0]] * 3)


if __name__ == "__main__":
    harness.main()
