"""Typmods with other extensions' types and functions."""

import harness


class Case(harness.TestCase):
    """Each subclass has a table t."""

    setup = ""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.data = cls.database(cls.setup, extensions=cls.needs)

    def setUp(self):
        self.db = self.data.connect()
        self.db.run("BEGIN")
        self.addCleanup(self.db.close)

    def assert_types(self, expected):
        """The description, a view, a table and type_of agree, and the rows are stock's."""
        for expression, name in expected.items():
            with self.subTest(expression):
                query = f"SELECT {expression} AS c FROM t"
                self.db.run(f"CREATE VIEW v AS {query}; CREATE TABLE x AS {query}")
                results = [self.db.run(sql) for sql in (query, "TABLE v", "TABLE x")]
                seen = self.db.rows(f"SELECT caseopt.type_of({expression}) FROM t LIMIT 1")
                stock = self.db.rows(f"DELETE FROM t RETURNING {expression}")
                self.db.run("ROLLBACK; BEGIN")

                self.assertEqual(seen, [(name,)])
                for result in results:
                    _, oid, typmod = result.columns[0]
                    self.assertEqual(self.db.value(f"SELECT format_type({oid}, {typmod})"), name)
                    self.assertEqual(result.rows, stock)


class PostGIS(Case):
    needs = ["postgis"]
    setup = """
        CREATE TABLE t (pt geometry(Point,4326), line geometry(LineString,4326),
            ptz geometry(PointZ,4326), linez geometry(LineStringZ,4326), merc geometry(Point,3857),
            anywhere geometry(Point), anyline geometry(LineString), gpt geography(Point),
            gline geography(LineString));
        INSERT INTO t (pt) VALUES ('SRID=4326;POINT(1 2)');
        INSERT INTO t (line, merc, anywhere, gline) VALUES
            ('LINESTRING(0 0,1 1)', 'POINT(5 6)', 'SRID=2154;POINT(1 1)', 'LINESTRING(0 0,1 1)');
    """

    def test_rules(self):
        self.assert_types(
            {
                "COALESCE(pt, NULL)": "geometry(Point,4326)",
                "COALESCE(pt, 'SRID=4326;POINT(0 0)')": "geometry(Point,4326)",
                "COALESCE(pt, 'POINT(0 0)')": "geometry",
                "COALESCE(pt, 'SRID=3857;POINT(0 0)')": "geometry",
                "COALESCE(pt, line)": "geometry(Geometry,4326)",
                "COALESCE(ptz, linez)": "geometry(GeometryZ,4326)",
                "COALESCE(ARRAY[pt], ARRAY[line])": "geometry(Geometry,4326)[]",
                "COALESCE(gpt, gline)": "geography(Geometry,4326)",
                "COALESCE(pt, ptz)": "geometry",
                "COALESCE(pt, merc)": "geometry",
                "COALESCE(pt, anywhere)": "geometry",
                "COALESCE(anywhere, anyline)": "geometry",
            }
        )

    def test_view_has_an_srid(self):
        self.db.run("CREATE VIEW v AS SELECT COALESCE(pt, line) AS c FROM t")
        self.assertEqual(self.db.value("SELECT Find_SRID('public', 'v', 'c')"), "4326")

    def test_view_keeps_the_spatial_index_of_a_branch(self):
        self.db.run("""
            CREATE VIEW v AS SELECT pt AS c FROM t UNION ALL SELECT COALESCE(line, NULL) FROM t;
            CREATE INDEX by_point ON t USING gist (pt);
            SET enable_seqscan = off
        """)
        near = "SELECT FROM v WHERE c && ST_MakeEnvelope(0, 0, 5, 5, 4326)"
        self.assertIn("by_point", self.db.plan(near))

    def test_migrations_work_as_in_stock(self):
        self.db.run("""
            CREATE VIEW v AS SELECT COALESCE(pt, NULL) AS c FROM t;
            CREATE OR REPLACE VIEW v AS SELECT COALESCE(ST_Buffer(pt, 1), line) AS c FROM t
        """)
        shapes = "SELECT GeometryType(c) FROM v ORDER BY 1"
        self.assertEqual(self.db.rows(shapes), [("LINESTRING",), ("POLYGON",)])
        self.db.run("""
            CREATE TABLE copied AS SELECT COALESCE(pt, line) AS c FROM t;
            CREATE OR REPLACE VIEW v AS TABLE copied
        """)
        self.assertEqual(self.db.rows(shapes), [("LINESTRING",), ("POINT",)])

    def test_conflicts(self):
        self.db.run("SET caseopt.on_typmod_conflict = warning")
        for arms in ("pt, line", "pt, anywhere", "pt, merc::geometry"):
            self.db.run(f"SELECT COALESCE({arms}) AS c FROM t")
        self.assertEqual(self.db.notices, [])

        for arms in ("pt, ptz", "anywhere, pt, merc"):
            self.db.run(f"SELECT COALESCE({arms}) AS c FROM t")
        self.assertEqual(
            [notice.message for notice in self.db.notices],
            [
                'column "c" mixes the types geometry(Point,4326) and geometry(PointZ,4326)',
                'column "c" mixes the types geometry(Point,4326) and geometry(Point,3857)',
            ],
        )


class Pgvector(Case):
    needs = ["vector"]
    setup = """
        CREATE TABLE t (v3 vector(3), w3 vector(3), v4 vector(4), loose vector);
        INSERT INTO t VALUES ('[1,2,3]', NULL, NULL, NULL), (NULL, '[4,5,6]', '[1,2,3,4]', '[1]');
    """

    def test_rules(self):
        self.assert_types(
            {
                "COALESCE(v3, w3, NULL)": "vector(3)",
                "COALESCE(v3, '[0,0,0]')": "vector(3)",
                "COALESCE(v3, '[0,0]')": "vector",
                "COALESCE(v3, v4)": "vector",
                "COALESCE(v3, loose)": "vector",
            }
        )

    def test_view_that_passes_a_typmod_on_can_be_replaced(self):
        self.db.run("CREATE VIEW base AS SELECT COALESCE(v3, '[0,0,0]') AS c FROM t")
        declared = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'v'::regclass"
        for old, new, types in (
            ("ARRAY[c]", "ARRAY[c::vector]", ["vector(3)[]", "vector[]"]),
            ("(SELECT c FROM base LIMIT 1)", "c::vector", ["vector(3)", "vector"]),
        ):
            for column, type_name in zip((old, new), types):
                self.db.run(f"CREATE OR REPLACE VIEW v (c) AS SELECT {column} FROM base")
                self.assertEqual(self.db.value(declared), type_name)
            self.db.run("DROP VIEW v")

    def test_table_can_be_indexed(self):
        self.db.run("CREATE TABLE x AS SELECT COALESCE(v3, '[0,0,0]') AS c FROM t")
        self.db.run("CREATE INDEX near ON x USING hnsw (c vector_l2_ops); SET enable_seqscan = off")
        self.assertIn("near", self.db.plan("SELECT c FROM x ORDER BY c <-> '[1,1,1]' LIMIT 1"))

    def test_conflict_as_an_error(self):
        self.db.run("ROLLBACK; SET caseopt.on_typmod_conflict = error")
        query = "SELECT COALESCE(v3, loose, v4) AS c FROM t"
        for command, column in [
            ("", "c"),
            ("CREATE VIEW v (a) AS", "a"),
            ("CREATE TABLE x (b) AS", "b"),
        ]:
            with self.assertSqlstate("42804") as caught:
                self.db.run(f"{command} {query}")
            message = f'column "{column}" mixes the types vector(3) and vector(4)'
            self.assertEqual(caught.exception.message, message)

        restore = f"BEGIN; SET check_function_bodies = off; CREATE VIEW v AS {query}"
        self.assertEqual(self.db.run(restore).tag, "CREATE VIEW")


class Orafce(Case):
    needs = ["orafce"]
    settings = {"caseopt.keep_typmod": "on"}
    setup = """
        CREATE TABLE t (price numeric(12,2), cost numeric(8,2), loose numeric, name varchar(5));
        INSERT INTO t VALUES (1.5, 2.5, 1.125, 'one'), (NULL, 3.5, NULL, NULL);
        CREATE FUNCTION public.nvl(numeric, numeric) RETURNS numeric LANGUAGE sql RETURN $1 / 3;
    """

    def test_rules(self):
        self.assert_types(
            {
                "oracle.nvl(price, cost)": "numeric(12,2)",
                "oracle.nvl(name, 'n/a')": "character varying(5)",
                "oracle.nvl(price, loose)": "numeric",
                "oracle.nvl2(loose, cost, oracle.nvl(price, 0.00))": "numeric(12,2)",
                "oracle.nvl2(price, cost, loose)": "numeric",
                "oracle.decode(loose, 1.125, cost)": "numeric(8,2)",
                "oracle.decode(loose, 1.125, cost, loose, 0.00, price)": "numeric(12,2)",
                "oracle.decode(loose, 1.125, cost, loose)": "numeric",
                "public.nvl(price, cost)": "numeric",
            }
        )


class OtherFunction(Case):
    """length_limit() is a C function from an extension that knows nothing of caseopt."""

    setup = """
        SET caseopt.keep_typmod = on;
        CREATE EXTENSION typmod_probe;
        CREATE TABLE t (a varchar(5), b varchar(9));
        INSERT INTO t VALUES ('a', 'b');
    """

    @classmethod
    def setUpClass(cls):
        cls.install("t/typmod_probe")
        super().setUpClass()

    def test_sees_the_typmod(self):
        for argument, limit in [
            ("COALESCE(a, b)", "9"),
            ("value => COALESCE(a, 'n/a')", "5"),
            ("CASE WHEN false THEN a END", "5"),
            ("COALESCE(a, 'far too long')", None),
            (f"CASE b {' '.join(f'WHEN {str(n)!r} THEN a' for n in range(100))} END", "5"),
        ]:
            with self.subTest(argument[:80]):
                self.assertEqual(self.db.value(f"SELECT length_limit({argument}) FROM t"), limit)

    def test_index_on_the_call_is_kept(self):
        self.db.run("CREATE INDEX by_limit ON t (length_limit(COALESCE(a, b)))")
        self.db.run("SET enable_seqscan = off")
        inner = "SELECT length_limit(c) AS n FROM (SELECT COALESCE(a, b) AS c FROM t) s"
        self.assertIn("Index Cond", self.db.plan(f"SELECT n FROM ({inner}) s WHERE n = 9"))
        self.assertEqual(self.db.value("SELECT length_limit(COALESCE(b, a)) FROM t"), "9")

    def test_extension_script_is_left_alone(self):
        self.assertEqual(self.db.prepare("", "TABLE from_script")[0].typmod, -1)


if __name__ == "__main__":
    harness.main()
