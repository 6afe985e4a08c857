"""Ranges on postgres_fdw shards, whose remote database has no caseopt."""

import re

import harness

SHARDS = {
    "old": ("'2000-01-01'", "'2024-02-01'"),
    "middle": ("'2024-02-01'", "'2024-03-01'"),
    "recent": ("'2024-03-01'", "'9999-01-01'"),
}
COLUMNS = '(id int, ts timestamptz, x float8, code text COLLATE "C")'
ROWS = """
    INSERT INTO event
    SELECT i, t, i / 10.0, md5(i::text)
    FROM (SELECT generate_series(timestamptz '2024-01-20', '2024-03-10', '1 hour')
          UNION ALL
          SELECT generate_series(now() - interval '3 days', now() + interval '3 days', '1 hour')
         ) moments(t), LATERAL (SELECT (extract(epoch FROM t) / 3600)::int % 1000) n(i)
"""


class Shards(harness.TestCase):
    needs = ["postgres_fdw"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        tables = ";".join(f"CREATE TABLE {name} {COLUMNS}" for name in SHARDS)
        remote = cls.database(tables, caseopt=False)
        cls.db = cls.database(extensions=["postgres_fdw"]).connect()
        directory = cls.db.value("SHOW unix_socket_directories")
        port = cls.db.value("SHOW port")
        cls.db.run(f"""
            CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{directory}', port '{port}', dbname '{remote.name}');
            CREATE USER MAPPING FOR CURRENT_USER SERVER remote;
            CREATE TABLE event {COLUMNS} PARTITION BY RANGE (ts)""")
        for name, (start, end) in SHARDS.items():
            cls.db.run(f"""
                CREATE FOREIGN TABLE {name} PARTITION OF event
                FOR VALUES FROM ({start}) TO ({end}) SERVER remote""")
        cls.db.run(ROWS)

    def setUp(self):
        self.db.run("BEGIN; SET LOCAL TimeZone = 'America/New_York'")
        self.addCleanup(self.db.run, "ROLLBACK")

    def remote_queries(self, query, rows):
        """What the shards that ran were sent, once the rows have proved to be stock's."""
        self.assertIn(len(self.rows_as_in_stock(self.db, query)), rows)
        plan = self.db.plan(query, "ANALYZE, VERBOSE, COSTS OFF")

        scans = [scan for scan in plan.split("Foreign ")[1:] if "never executed" not in scan]
        return [re.search("Remote SQL: (.*)", scan)[1] for scan in scans]

    def test_constant_range_prunes_and_is_sent(self):
        query = "SELECT id FROM event WHERE date_trunc('day', ts) = '2024-02-10'"
        (sent,) = self.remote_queries(query, [24])
        self.assertRegex(sent, r"public.middle WHERE .*ts >= '2024-02-10 .*ts < '2024-02-11 ")

    def test_current_date(self):
        query = "SELECT id FROM event WHERE ts::date = current_date"
        (sent,) = self.remote_queries(query, [23, 24, 25])
        self.assertRegex(sent, r"public.recent WHERE .*ts >= \$1.*ts <= \$2")

    def test_cast_to_text_follows_the_date_style(self):
        """The wrapper would compute its bounds under DateStyle ISO."""
        self.db.run("PREPARE styled AS SELECT id FROM event WHERE ts::text LIKE '10.02.2024%'")
        self.db.run("EXECUTE styled; SET LOCAL DateStyle = German")
        self.assertEqual(len(self.db.rows("EXECUTE styled")), 24)

    def test_generic_plan_follows_the_zone(self):
        self.db.run("SET LOCAL plan_cache_mode = force_generic_plan")
        self.db.run("PREPARE q(date) AS SELECT id FROM event WHERE ts::date = $1")
        self.db.run("EXECUTE q('2024-02-10'); SET LOCAL TimeZone = 'Asia/Tokyo'")
        (sent,) = self.remote_queries("EXECUTE q('2024-02-10')", [24])
        self.assertRegex(sent, r"public.middle WHERE .*ts >= \$1")

    def test_correlated_subquery(self):
        query = """
            SELECT d, (SELECT sum(id) FROM middle WHERE ts::date = d)
            FROM unnest('{2024-02-05, 2024-02-06, NULL}'::date[]) d"""
        (sent,) = self.remote_queries(query, [3])
        self.assertIn("ts >= $1", sent)

    def test_filter_that_can_be_sent_is_sent_too(self):
        (sent,) = self.remote_queries("SELECT id FROM middle WHERE floor(x) = 50", [10])
        self.assertRegex(sent, r"x >= 50.*x < 51.*floor\(x\) = 50")

    def test_text_range_stays_local(self):
        query = "SELECT id FROM middle WHERE left(code, 1) = 'a'"
        (sent,) = self.remote_queries(query, range(1, 200))
        self.assertRegex(sent, r"WHERE \(\(.left.\(code, 1\) = 'a'::text\)\)$")

    def test_delete(self):
        self.assertEqual(
            self.db.run("DELETE FROM event WHERE ts::date = '2024-02-10'").tag, "DELETE 24"
        )


if __name__ == "__main__":
    harness.main()
