"""Who may create and use the extension, and that a loaded library is inert without it."""

import json

import features
import harness


class Loading(features.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.answers = cls.stock_answers()

    def test_a_loaded_library_is_inert_without_the_extension(self):
        database = self.database(features.SETUP, caseopt=False)
        stock = database.connect()
        loaded = database.connect(settings={"session_preload_libraries": "caseopt"})
        self.assertEqual(loaded.value("SHOW caseopt.enabled"), "on")
        for query in features.QUERIES.values():
            self.assertEqual(loaded.plan(query.sql, "VERBOSE"), stock.plan(query.sql, "VERBOSE"))
        loaded.run(f"CREATE VIEW typed AS {features.TYPED}")
        for sql in (features.TYPED, "TABLE typed"):
            self.assertEqual(loaded.run(sql).columns[0].typmod, -1)

    def test_objects_with_the_same_names_are_not_taken_for_the_extension(self):
        db = self.database(features.SETUP).connect()
        names = db.rows(
            "SELECT DISTINCT proname FROM pg_proc WHERE pronamespace = 'caseopt'::regnamespace"
        )
        db.run("DROP EXTENSION caseopt; CREATE SCHEMA IF NOT EXISTS caseopt")
        for (name,) in names:
            db.run(f"CREATE FUNCTION caseopt.{name}() RETURNS int RETURN 1")
        self.assertQueries(db, self.answers, rewritten=False)

    def test_a_rolled_back_create_leaves_nothing(self):
        db = self.database(features.SETUP, caseopt=False).connect()
        db.run("BEGIN; CREATE EXTENSION caseopt")
        self.assertQueries(db, self.answers, rewritten=True)
        db.run("ROLLBACK")
        self.assertQueries(db, self.answers, rewritten=False)

    def test_the_package_has_the_version_of_the_extension(self):
        meta = json.loads((harness.SOURCE / "META.json").read_text())
        provided = meta["provides"]["caseopt"]
        db = self.database().connect()
        version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'caseopt'")
        self.assertEqual(provided["version"], meta["version"])
        self.assertEqual(provided["version"].rpartition(".")[0], version)
        self.assertTrue((harness.SOURCE / provided["file"]).is_file())


class Privileges(features.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with cls.server.connect() as admin:
            admin.run("CREATE ROLE ordinary LOGIN")

    def connections(self, setup="", **options):
        database = self.database(features.SETUP + setup, **options)
        admin = database.connect()
        admin.run(f"ALTER DATABASE {database.name} OWNER TO ordinary")
        return admin, database.connect("ordinary")

    def test_only_a_superuser_creates_it(self):
        _, owner = self.connections(caseopt=False)
        with self.assertSqlstate("42501"):
            owner.run("CREATE EXTENSION caseopt")

    def test_the_schema_must_belong_to_a_superuser(self):
        admin, owner = self.connections(caseopt=False)
        owner.run("CREATE SCHEMA caseopt")
        with self.assertSqlstate("42501") as caught:
            admin.run("CREATE EXTENSION caseopt")
        self.assertIn("superuser", caught.exception.hint)
        admin.run("ALTER SCHEMA caseopt OWNER TO postgres; CREATE EXTENSION caseopt")
        with self.assertSqlstate("42501"):
            owner.run("CREATE TABLE caseopt.mine ()")

    def test_everyone_can_use_it_even_where_functions_are_private_by_default(self):
        _, user = self.connections("""
            DROP EXTENSION caseopt;
            ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
            ALTER DEFAULT PRIVILEGES REVOKE USAGE ON TYPES FROM PUBLIC;
            CREATE EXTENSION caseopt
        """)
        self.assertQueries(user, self.stock_answers(), rewritten=True)
        self.assertEqual(user.value("SELECT caseopt.type_of(1)"), "integer")
        self.assertEqual(user.value("SELECT preloaded FROM caseopt.status()"), "t")
        explain = f"SELECT applied FROM caseopt.explain('{features.QUERIES['range'].sql}')"
        self.assertEqual(user.value(explain), "t")

    def test_registering_is_not_public(self):
        _, user = self.connections()
        user.run("CREATE FUNCTION mine(int) RETURNS int IMMUTABLE RETURN $1")
        for call in ["monotonic('mine(int)')", "preimage('mine(int)', 'mine(int)')"]:
            with self.assertSqlstate("42501"):
                user.run(f"SELECT caseopt.register_{call}")

    def test_nobody_can_write_the_data_that_plans_carry(self):
        admin, _ = self.connections()
        with self.assertSqlstate("0A000"):
            admin.run("SELECT 'x'::caseopt.opaque")
        ways_in = """
            SELECT oid::regproc::text FROM pg_proc
            WHERE prorettype = 'caseopt.opaque'::regtype AND prorettype <> ALL (proargtypes)
            UNION ALL SELECT castsource::regtype::text FROM pg_cast
            WHERE casttarget = 'caseopt.opaque'::regtype
        """
        self.assertEqual(admin.text(ways_in), "caseopt.opaque_in")

    def test_no_function_is_leakproof(self):
        admin, _ = self.connections()
        ours = "pg_proc WHERE pronamespace = 'caseopt'::regnamespace"
        self.assertEqual(admin.value(f"SELECT bool_or(proleakproof) FROM {ours}"), "f")

    def test_a_function_that_is_optimized_away_keeps_its_execute_check(self):
        admin, user = self.connections()
        for name, function in [
            ("range", "floor(float8)"),
            ("run-time range", "date(timestamptz)"),
            ("scan", "int4pl"),
            ("aggregate", "int4lt"),
            ("aggregate", "sum(int)"),
            ("lookup", "int4eq"),
        ]:
            with self.subTest(name, function=function):
                sql = features.QUERIES[name].sql
                user.prepare("", sql)
                user.execute("")
                admin.run(f"REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC")
                try:
                    with self.assertSqlstate("42501"):
                        user.execute("")
                    with self.assertSqlstate("42501"):
                        user.run(sql)
                finally:
                    admin.run(f"GRANT EXECUTE ON FUNCTION {function} TO PUBLIC")


if __name__ == "__main__":
    harness.main()
