"""Registered rules in other connections, on a standby, and after a dump or an upgrade."""

import harness

SETUP = """
    CREATE TABLE t AS SELECT i AS id FROM generate_series(1, 5000) i;
    CREATE INDEX ON t (id);
    ANALYZE t;
    CREATE FUNCTION tens(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n / 10; END';
"""
QUERY = "SELECT count(*) FROM t WHERE tens(id) = 7"
REGISTER = "SELECT caseopt.register_monotonic('tens(int)')"
UNREGISTER = "SELECT caseopt.unregister('tens(int)')"
RULES = "SELECT * FROM caseopt.rules WHERE kind <> 'built-in' ORDER BY function::text"


def indexed(db, query="EXECUTE q"):
    return "Index Cond" in db.plan(query)


class Connections(harness.TestCase):
    def setUp(self):
        self.home = self.database(SETUP)
        self.writer = self.home.connect()
        self.reader = self.home.connect()
        self.reader.run(f"PREPARE q AS {QUERY}")

    def test_a_cached_plan_follows_each_commit(self):
        self.assertFalse(indexed(self.reader))
        self.writer.run(f"BEGIN; {REGISTER}")
        self.assertFalse(indexed(self.reader))
        self.writer.run("COMMIT")
        self.assertTrue(indexed(self.reader))
        self.writer.run(f"BEGIN; {UNREGISTER}; ROLLBACK")
        self.assertTrue(indexed(self.reader))
        self.writer.run(UNREGISTER)
        self.assertFalse(indexed(self.reader))

    def test_a_redefinition_reaches_a_cached_plan(self):
        self.writer.run(REGISTER)
        self.assertTrue(indexed(self.reader))
        self.writer.run("""CREATE OR REPLACE FUNCTION tens(n int) RETURNS int IMMUTABLE
                           LANGUAGE plpgsql AS 'BEGIN RETURN n % 10; END'""")
        self.assertEqual(self.reader.value("EXECUTE q"), "500")

    def test_a_direct_change_reaches_a_cached_plan(self):
        self.writer.run(REGISTER)
        self.assertTrue(indexed(self.reader))
        self.writer.run("DELETE FROM caseopt.registration")
        self.assertFalse(indexed(self.reader))

    def test_concurrent_registrations_take_turns(self):
        other = self.home.connect()
        other.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        self.writer.run(f"BEGIN; {REGISTER}")
        other.send(f"{REGISTER}; COMMIT")
        self.wait_until(self.reader, f"SELECT pg_blocking_pids({other.pid}) <> '{{}}'")
        self.writer.run("COMMIT")
        other.receive()
        self.assertEqual(self.reader.value("SELECT count(*) FROM caseopt.registration"), "1")

    def test_planning_does_not_wait_for_the_table(self):
        self.writer.run(REGISTER)
        self.writer.run("BEGIN; LOCK caseopt.registration")
        self.reader.run("SET lock_timeout = '10s'")
        self.assertEqual(self.reader.value(QUERY), "10")
        self.writer.run("COMMIT")
        self.assertTrue(indexed(self.reader, QUERY))

    def test_dropping_the_extension_takes_the_rules(self):
        self.writer.run(REGISTER)
        self.assertTrue(indexed(self.reader))
        self.writer.run("DROP EXTENSION caseopt")
        self.assertEqual(self.reader.value("EXECUTE q"), "10")
        self.writer.run("CREATE EXTENSION caseopt")
        self.assertFalse(indexed(self.reader))

    def test_standby(self):
        standby = self.home.on(self.cluster(primary=self.server)).connect()
        standby.run(f"PREPARE q AS {QUERY}")
        self.assertFalse(indexed(standby))
        self.writer.run(REGISTER)
        position = self.writer.value("SELECT pg_current_wal_lsn()")
        self.wait_until(standby, f"SELECT pg_last_wal_replay_lsn() >= '{position}'")
        self.assertTrue(indexed(standby))
        with self.assertSqlstate("25006"):
            standby.run(UNREGISTER)


class Moving(harness.TestCase):
    """Each database has a rule of each kind: by a user, by an extension, and over an extension's."""

    SCHEMA = f"""{SETUP}
        CREATE EXTENSION time_bucket;
        CREATE SCHEMA "Odd (name)";
        CREATE DOMAIN "Odd (name)".day AS date;
        CREATE FUNCTION "Odd (name)"."a.b"(scale int, d "Odd (name)".day) RETURNS int IMMUTABLE
            RETURN (d - date '2020-01-31') / abs(scale);
        SELECT caseopt.register_monotonic('"Odd (name)"."a.b"(int, "Odd (name)".day)', 2);
        {REGISTER};
    """
    OVERRIDE = "SELECT caseopt.register_monotonic('time_bucket(interval, timestamptz)', 2)"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install("examples/time_bucket")

    def assert_moved(self, rules, target):
        db = target.connect()
        self.assertEqual(len(rules), 3)
        self.assertEqual(db.rows(RULES), rules)
        db.run("ANALYZE t")
        self.assertTrue(indexed(db, QUERY))

    def test_dump_and_restore(self):
        for extra in ["", self.OVERRIDE]:
            with self.subTest(extra):
                source = self.database(self.SCHEMA + extra)
                target = self.database()
                dump = source.run("pg_dump", "--quote-all-identifiers").stdout
                target.connect().run("DROP EXTENSION caseopt; DROP SCHEMA caseopt")
                target.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=dump)
                self.assert_moved(source.connect().rows(RULES), target)

    def test_an_ordinary_role_can_dump(self):
        source = self.database(f"""{SETUP} {REGISTER};
            CREATE ROLE regress_dumper LOGIN; GRANT SELECT ON t TO regress_dumper""")
        self.assertIn("tens\tpublic.tens", source.run("pg_dump", "-U", "regress_dumper").stdout)

    def test_upgrade(self):
        settings = {"shared_preload_libraries": "caseopt"}
        old = self.cluster(settings)
        source = self.database(self.SCHEMA, cluster=old)
        rules = source.connect().rows(RULES)
        old.stop()

        new = self.cluster(settings, start=False)
        binaries = harness.installation().bindir
        directories = ["-b", binaries, "-B", binaries, "-d", old.data, "-D", new.data]
        new.run("pg_upgrade", *directories, as_owner=True)
        new.start()
        self.assert_moved(rules, source.on(new))


if __name__ == "__main__":
    harness.main()
