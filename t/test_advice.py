"""caseopt.advice."""

import harness
import tracking
from tracking import OBSERVE

SETUP = """
    CREATE TABLE t AS
    SELECT id, id % 10 AS tenant, id / 7.0::float8 AS x, md5(id::text)::varchar COLLATE "POSIX" AS c,
           md5(id::text) AS s, timestamp '2024-01-01' + id * interval '1 hour' AS ts
    FROM generate_series(1, 5000) id;
    ANALYZE t;
"""
PARTITIONED = """
    CREATE TABLE whole (id int, x float8) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF whole FOR VALUES FROM (0) TO (10);
    CREATE TABLE high (x float8, id int);
    ALTER TABLE whole ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
"""
FLOOR = "SELECT * FROM t WHERE floor(x) = 3"
ON_X = ["CREATE INDEX ON public.t (x);"]


def commands(db):
    return sorted(command for (command,) in db.rows("SELECT command FROM caseopt.advice"))


class Advice(tracking.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.database(SETUP)
        cls.db = cls.shop.connect(settings=OBSERVE)

    def setUp(self):
        self.db.run("SELECT caseopt.reset(); BEGIN")
        self.addCleanup(self.db.run, "ROLLBACK")

    def assert_advice_works(self, queries, expected):
        """The commands are as expected, end the advice, and give each query an index scan."""
        self.db.run(";".join(queries))
        self.assertEqual(commands(self.db), expected)
        self.db.run("".join(expected))
        self.assertEqual(commands(self.db), [])
        self.db.run("SET LOCAL caseopt.observe = off; SET LOCAL enable_seqscan = off")
        for query in queries:
            self.assertIn("Index Cond", self.db.plan(query))

    def test_one_row_for_a_column(self):
        queries = [FLOOR, FLOOR, "SELECT id FROM t WHERE round(x) IN (4, 9) AND ceil(x) > 1"]
        self.db.run(";".join(queries))
        self.assertEqual(
            self.db.rows("SELECT relation, column_name, calls, total_time > 0 FROM caseopt.advice"),
            [("t", "x", "3", "t")],
        )
        self.assert_advice_works(queries, ON_X)

    def test_bounds_at_run_time(self):
        query = "SELECT * FROM t WHERE ts::date = (SELECT date '2024-01-05')"
        self.assert_advice_works([query], ["CREATE INDEX ON public.t (ts);"])

    def test_join(self):
        query = "SELECT * FROM (VALUES (3.0::float8), (4)) v (n) JOIN t ON floor(x) = n"
        self.assert_advice_works([query], ON_X)

    def test_or_over_two_columns(self):
        self.db.run("CREATE INDEX ON t (ts)")
        self.assert_advice_works([f"{FLOOR} OR ts::date = '2024-01-05'"], ON_X)

    def test_text(self):
        queries = [
            "SELECT * FROM t WHERE left(s, 2) = 'ab'",
            "SELECT id FROM t WHERE left(s, 40) = 'ab'",
            "SELECT * FROM t WHERE left(c, 2) = 'ab'",
        ]
        self.assert_advice_works(
            queries, ["CREATE INDEX ON public.t (c);", 'CREATE INDEX ON public.t (s COLLATE "C");']
        )

    def test_text_index_must_compare_bytes(self):
        self.db.run("CREATE INDEX ON t (s); SELECT * FROM t WHERE left(s, 2) = 'ab'")
        self.assertEqual(len(commands(self.db)), 1)
        self.db.run("CREATE INDEX ON t (s text_pattern_ops)")
        self.assertEqual(commands(self.db), [])

    def test_names_are_quoted(self):
        table = '"odd; schema"."a ""table"""'
        self.db.run(f'CREATE SCHEMA "odd; schema"; CREATE TABLE {table} ("Select" float8)')
        self.assert_advice_works(
            [f'SELECT * FROM {table} WHERE floor("Select") = 1'],
            [f'CREATE INDEX ON {table} ("Select");'],
        )

    def test_indexes_that_do_not_serve(self):
        self.db.run(
            "CREATE INDEX ON t USING hash (x); CREATE INDEX ON t (x) WHERE tenant = 1;"
            "CREATE INDEX ON t (tenant, x); CREATE INDEX ON t (id) INCLUDE (x);"
            "CREATE INDEX broken ON t (x);"
            "UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'broken'::regclass"
        )
        self.db.run(FLOOR)
        self.assertEqual(commands(self.db), ON_X)

    def test_indexes_that_serve_one_statement(self):
        query = f"{FLOOR} AND tenant = 1"
        for index in (
            "(tenant, x)",
            "(x) WHERE tenant = 1",
            "(x) WHERE x > 0",
            "USING brin (id, x)",
        ):
            with self.subTest(index):
                self.db.run(query)
                self.assertEqual(commands(self.db), ON_X)
                self.db.run(f"CREATE INDEX served ON t {index}; {query}")
                self.assertEqual(commands(self.db), [])
                self.db.run("DROP INDEX served")

    def test_nothing_to_advise(self):
        self.db.run(
            f"CREATE INDEX ON t (floor(x)); {FLOOR};"
            "SELECT * FROM t WHERE id = 3; SELECT * FROM t WHERE sin(x) = 3;"
            "SELECT FROM pg_class WHERE floor(relpages) = 3;"
            "SELECT FROM generate_series(1.0, 2) n WHERE floor(n) = 1"
        )
        self.assertEqual(commands(self.db), [])

    def test_partitions(self):
        query = "SELECT * FROM whole WHERE floor(x) = 3"
        expected = ["CREATE INDEX ON public.whole (x);"]
        self.db.run(f"{PARTITIONED}; {query}; CREATE INDEX ON low (x); {query}")
        self.assertEqual(self.db.value("SELECT calls FROM caseopt.advice"), "2")
        self.db.run("SAVEPOINT s; CREATE INDEX ON high (x)")
        self.assertEqual(commands(self.db), [])
        self.db.run("ROLLBACK TO s")
        self.assert_advice_works([query], expected)

    def test_partitions_in_a_subquery(self):
        self.db.run(PARTITIONED)
        query = "SELECT * FROM (SELECT * FROM whole WHERE floor(x) = 3 LIMIT 5) w WHERE id > 0"
        self.assert_advice_works([query], ["CREATE INDEX ON public.whole (x);"])

    def test_inheritance(self):
        self.db.run("CREATE TABLE heir () INHERITS (t)")
        self.assert_advice_works([FLOOR], ["CREATE INDEX ON public.heir (x);", *ON_X])

    def test_many_columns(self):
        names = [f"c{number}" for number in range(20)]
        self.db.run(f"CREATE TABLE wide ({', '.join(f'{name} float8' for name in names)})")
        query = "SELECT FROM wide WHERE " + " AND ".join(f"floor({name}) = 1" for name in names)
        self.db.run(query)
        first = commands(self.db)
        self.assertEqual(len(first), 8)
        self.db.run(f"{''.join(first)} {query}")
        self.assertEqual(len(commands(self.db)), 8)

    def test_objects_that_changed(self):
        self.db.run(FLOOR)
        for change in ("DROP TABLE t", "ALTER TABLE t DROP x", "ALTER TABLE t ALTER x TYPE text"):
            with self.subTest(change):
                self.db.run(f"SAVEPOINT s; {change}")
                self.assertEqual(commands(self.db), [])
                self.db.run("ROLLBACK TO s")
        self.db.run("ALTER TABLE t RENAME x TO y")
        self.assertEqual(commands(self.db), ["CREATE INDEX ON public.t (y);"])

    def test_only_what_can_be_run_here(self):
        other = self.shop.connect(settings=OBSERVE)
        other.run("CREATE TEMP TABLE own (x float8); SELECT FROM own WHERE floor(x) = 1")
        self.assertEqual(len(commands(other)), 1)
        self.assertEqual(commands(self.db), [])

    def test_other_database(self):
        """A copy has the same OIDs."""
        original = self.database(SETUP)
        with self.server.connect() as admin:
            admin.run(f"CREATE DATABASE copy TEMPLATE {original.name}")
        original.connect(settings=OBSERVE).run(FLOOR)
        with self.server.connect("copy") as copy:
            self.assertEqual(commands(copy), [])

    def test_privileges(self):
        self.db.run(f"CREATE ROLE ann; {FLOOR}")
        for grant, expected in [
            ("", []),
            ("GRANT SELECT (id) ON t TO ann", []),
            ("GRANT SELECT (x) ON t TO ann", ON_X),
            ("GRANT SELECT ON t TO ann", ON_X),
            ("GRANT SELECT ON t TO ann; REVOKE USAGE ON SCHEMA public FROM PUBLIC", []),
            ("GRANT pg_read_all_stats TO ann", ON_X),
        ]:
            with self.subTest(grant):
                self.db.run(f"SAVEPOINT s; {grant}; SET ROLE ann")
                self.assertEqual(commands(self.db), expected)
                self.db.run("ROLLBACK TO s")


if __name__ == "__main__":
    harness.main()
