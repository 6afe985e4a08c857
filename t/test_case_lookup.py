"""The hash lookup with what only some servers have: MERGE, ICU and JIT."""

import harness

SETUP = """
    CREATE TABLE t AS SELECT i AS id, 0 AS n, 'Key' || i % 60 AS word FROM generate_series(1, 500) i;
    ANALYZE t;
"""


def arms(pattern, count=40):
    return " ".join(pattern.format(i) for i in range(1, count + 1))


class Lookup(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        settings = {"caseopt.enable_case_node": "off"}
        cls.db = cls.database(SETUP).connect(settings=settings)

    def setUp(self):
        self.db.run("BEGIN")
        self.addCleanup(self.db.run, "ROLLBACK")

    def uses_lookup(self, query):
        return "case_match" in self.db.plan(query, "VERBOSE")

    def test_merge(self):
        if self.major < 15:
            self.skipTest("MERGE needs PostgreSQL 15")
        # EXPLAIN does not show MERGE's actions, so count the evaluations of the operand.
        self.db.run("""
            CREATE FUNCTION noisy(k int) RETURNS int STABLE LANGUAGE plpgsql
                AS $$ BEGIN RAISE NOTICE 'evaluated'; RETURN k; END $$
        """)
        case = f"CASE {arms('WHEN noisy(g) = {0} THEN {0}0')} END"
        self.db.notices.clear()
        self.db.run(f"""
            MERGE INTO t USING generate_series(1, 100) g ON id = g
            WHEN MATCHED AND {case} > 200 THEN UPDATE SET n = {case}
        """)
        self.assertEqual(len(self.db.notices), 100 + 20)
        self.assertEqual(
            self.db.rows("SELECT id, n FROM t WHERE n <> 0 ORDER BY id"),
            [(str(i), str(i * 10)) for i in range(21, 41)],
        )

    def test_nondeterministic_collation(self):
        self.require_collation(self.db, "und-x-icu")
        self.db.run("""
            CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary',
                                       deterministic = false)
        """)
        matches = sum(1 <= i % 60 <= 40 for i in range(1, 501))
        for type_name, hashed in [("text", True), ("char(9)", True), ("name", False)]:
            with self.subTest(type_name):
                body = arms(f"WHEN word::{type_name} = 'KEY{{0}}' COLLATE caseless THEN 1")
                query = f"SELECT sum(CASE {body} END) FROM t"
                self.assertEqual(self.uses_lookup(query), hashed)
                self.assertEqual(self.db.value(query), str(matches))

    def test_jit_is_off_for_a_long_case_only(self):
        if self.db.value("SELECT pg_jit_available()") != "t":
            self.skipTest("the server has no JIT")
        self.db.run("SET LOCAL jit_above_cost = 0")
        for count, compiled in [(20, True), (400, False)]:
            with self.subTest(count):
                query = f"SELECT sum(CASE id {arms('WHEN {0} THEN id * {0}', count)} END) FROM t"
                self.assertTrue(self.uses_lookup(query))
                self.assertEqual("JIT:" in self.db.plan(query, "ANALYZE"), compiled)
                self.assertEqual(self.db.value(query), str(sum(i * i for i in range(count + 1))))


if __name__ == "__main__":
    harness.main()
