"""caseopt while other connections write, change settings, drop it, or cancel its queries."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import features
import harness

FORCE_NODES = {"caseopt.case_min_rows": 0}


class Isolation(harness.TestCase):
    # pause() stops the scan halfway for as long as another connection holds the lock.
    SETUP = """
        CREATE TABLE account WITH (fillfactor = 70) AS
        SELECT id, 100 AS balance FROM generate_series(1, 20000) id;
        ANALYZE account;
        CREATE FUNCTION pause(n int) RETURNS int STABLE LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN n; END';
    """
    TOTALS = """
        SELECT sum(CASE WHEN id = 10000 THEN pause(balance) WHEN id < 10000 THEN balance END),
               sum(CASE WHEN id > 10000 THEN balance END), count(*)
        FROM account
    """

    def connections(self):
        database = self.database(self.SETUP)
        pair = database.connect(settings=FORCE_NODES), database.connect(settings=FORCE_NODES)
        self.assertIn("CaseAgg", pair[0].plan(self.TOTALS))
        return pair

    def check_snapshot(self, level, *, sees_later_commits):
        reader, writer = self.connections()
        before = [("1000000", "1000000", "20000")]
        after = [("900000", "1089000", "19905")]

        writer.run("SELECT pg_advisory_lock(1)")
        reader.run(f"BEGIN ISOLATION LEVEL {level}")
        reader.send(self.TOTALS)
        self.wait_until(writer, f"SELECT pg_blocking_pids({reader.pid}) <> '{{}}'")
        writer.run("""
            UPDATE account SET balance = balance + CASE WHEN id > 10000 THEN 10 ELSE -10 END;
            DELETE FROM account WHERE id > 19900;
            INSERT INTO account SELECT id, 0 FROM generate_series(30001, 30005) id
        """)
        writer.run("VACUUM account")
        writer.run("SELECT pg_advisory_unlock(1)")

        self.assertEqual(reader.receive().rows, before)
        self.assertEqual(reader.rows(self.TOTALS), after if sees_later_commits else before)
        reader.run("COMMIT")
        self.assertEqual(reader.rows(self.TOTALS), after)

    def test_read_committed(self):
        self.check_snapshot("READ COMMITTED", sees_later_commits=True)

    def test_repeatable_read(self):
        self.check_snapshot("REPEATABLE READ", sees_later_commits=False)

    def test_serializable(self):
        self.check_snapshot("SERIALIZABLE", sees_later_commits=False)

    def check_write_skew(self, *steps):
        """Only the CaseAgg reads, so only it can reveal the conflict."""
        first, second = self.connections()
        for sql in ["BEGIN ISOLATION LEVEL SERIALIZABLE", *steps]:
            first.run(sql)
            second.run(sql)
        first.run("COMMIT")
        with self.assertSqlstate("40001"):
            second.run("COMMIT")

    def test_write_after_the_scan_conflicts(self):
        self.check_write_skew(self.TOTALS, "INSERT INTO account VALUES (0, -1)")

    def test_write_before_the_scan_conflicts(self):
        self.check_write_skew("INSERT INTO account VALUES (0, -1)", self.TOTALS)


class UnderLoad(features.TestCase):
    SWITCHES = ("enabled", "enable_preimage", "enable_case_node", "enable_case_lookup")
    SWITCHES += ("keep_typmod", "describe_typmod")

    def check_load(self, changes, script_prefix=""):
        """Runs `changes` round and round during a load that fails on any error or wrong value."""
        script = script_prefix + features.TYPED + ";\n"
        for name, answer in self.stock_answers().items():
            script += f"{features.QUERIES[name].sql} \\gset\n\\set right 1 / (case when :n = {answer} then 1 else 0 end)\n"
        database = self.database(features.SETUP)
        admin = database.connect()
        pgbench = ["pgbench", "-n", "-M", "prepared", "-c", 3, "-T", 3, "-f", "-"]

        done = 0
        with ThreadPoolExecutor() as pool:
            load = pool.submit(database.run, *pgbench, input=script)
            for sql in itertools.cycle(changes):
                admin.run(sql)
                admin.run("SELECT pg_sleep(0.003)")
                done += 1
                if load.done() and done % len(changes) == 0:
                    break
        report = load.result().stdout
        self.assertRegex(report, r"actually processed: [1-9]")
        self.assertNotRegex(report, r"failed transactions: [1-9]")

    def test_create_and_drop_extension(self):
        self.check_load(["DROP EXTENSION caseopt", "CREATE EXTENSION caseopt"])

    def test_settings_changed_for_the_server(self):
        changes = []
        for change in ["SET caseopt.{} = off", "RESET caseopt.{}"]:
            for name in self.SWITCHES:
                changes += [f"ALTER SYSTEM {change.format(name)}", "SELECT pg_reload_conf()"]
        self.check_load(changes)

    def test_settings_changed_in_the_connection(self):
        toggles = "".join(
            f"SELECT set_config('caseopt.{name}', (random() < 0.7)::text, false);\n"
            for name in self.SWITCHES
            if name != "describe_typmod"
        )
        self.check_load(["ANALYZE item"], toggles)


class Standby(features.TestCase):
    def test_works_and_follows_the_primary(self):
        answers = self.stock_answers()
        database = self.database(features.SETUP)
        primary = database.connect()
        standby = database.on(self.cluster(primary=self.server)).connect()

        def replicate(sql):
            primary.run(sql)
            position = primary.value("SELECT pg_current_wal_flush_lsn()")
            self.wait_until(standby, f"SELECT pg_last_wal_replay_lsn() >= '{position}'")

        def check(*, rewritten):
            self.assertQueries(standby, answers, rewritten=rewritten)
            for name in features.QUERIES:
                self.assertEqual(standby.execute(name).rows, [(answers[name],)])
            self.assertEqual(standby.execute("typed").columns[0].typmod, features.NUMERIC_12_2)

        standby.prepare("typed", features.TYPED)
        for name, query in features.QUERIES.items():
            standby.prepare(name, query.sql)
        check(rewritten=True)
        replicate("DROP EXTENSION caseopt")
        check(rewritten=False)
        replicate("CREATE EXTENSION caseopt")
        check(rewritten=True)

        replicate("DELETE FROM item WHERE id % 3 = 0; UPDATE item SET kind = 1 WHERE id < 500")
        total = features.QUERIES["aggregate"].sql
        primary.run("SET caseopt.enabled = off")
        self.assertEqual(standby.value(total), primary.value(total))
        self.assertNotEqual(standby.value(total), answers["aggregate"])


class Interruption(features.TestCase):
    CASE = "CASE WHEN a.kind < 10 THEN a.id WHEN a.kind < 30 THEN 1 END"

    # Each would run for hours.
    ENDLESS = (
        ("CaseAgg", f"SELECT sum({CASE}) FROM item a, item b, item c"),
        (
            "CaseAgg",
            f"SELECT count(*) FROM item b, item c, LATERAL (SELECT sum({CASE}) AS s FROM item a"
            " WHERE a.kind <> b.id + c.id) l WHERE s < 0",
        ),
        (
            "CaseScan",
            f"SELECT count(*) FROM item b, item c, LATERAL (SELECT {CASE} AS s FROM item a"
            " WHERE a.kind <> b.id + c.id OFFSET 0) l WHERE s < 0",
        ),
    )

    def check_interrupted(self, interrupt):
        answers = self.stock_answers()
        database = self.database(features.SETUP)
        db = database.connect(settings={**FORCE_NODES, "jit": "off"})
        for node, sql in self.ENDLESS:
            with self.subTest(sql):
                self.assertIn(node, db.plan(sql))
                with self.assertSqlstate("57014"):
                    interrupt(database, db, sql)
        self.assertQueries(db, answers, rewritten=True)
        self.assertEqual(db.notices, [], "the server warns of leaked resources")

    def test_cancel(self):
        def cancel(database, db, sql):
            db.send(sql)
            self.wait_until(
                database.connect(),
                "SELECT state = 'active' AND clock_timestamp() > query_start + '0.1 s'"
                f" FROM pg_stat_activity WHERE pid = {db.pid}",
            )
            db.cancel()
            db.receive()

        self.check_interrupted(cancel)

    def test_statement_timeout(self):
        self.check_interrupted(lambda _, db, sql: db.run(f"SET statement_timeout = 100; {sql}"))


if __name__ == "__main__":
    harness.main()
