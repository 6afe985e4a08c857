"""The CASE nodes under cursors and portals, and while settings change."""

import harness

SETUP = """
    CREATE TABLE event AS
    SELECT id, timestamptz '2024-01-01 00:00+00' + id * interval '10 min' AS ts
    FROM generate_series(1, 6000) id;
    CREATE TABLE part (LIKE event) PARTITION BY HASH (id);
    CREATE TABLE part_0 PARTITION OF part FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE part_1 PARTITION OF part FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    INSERT INTO part TABLE event;
    ANALYZE;

    CREATE FUNCTION zone_of(id int) RETURNS text IMMUTABLE LANGUAGE sql
    RETURN 'Etc/GMT+' || id % 7;
    CREATE FUNCTION enter_zone(id int) RETURNS bool STABLE LANGUAGE plpgsql AS
    $$ BEGIN RETURN set_config('TimeZone', zone_of(id), true) IS NOT NULL; END $$;
    CREATE FUNCTION hours() RETURNS SETOF numeric STABLE LANGUAGE sql AS
    $$ SELECT CASE WHEN id > 0 THEN extract(hour FROM ts) END FROM event $$;

    CREATE TABLE copy (id int, hour numeric);
    CREATE FUNCTION next_zone() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN PERFORM enter_zone(NEW.id); RETURN NEW; END $$;
    CREATE TRIGGER next_zone BEFORE INSERT ON copy FOR EACH ROW EXECUTE FUNCTION next_zone();
"""
HOUR = "CASE WHEN id > 0 THEN extract(hour FROM ts) END"


class Compared(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.events = cls.database(SETUP)

    def connect(self, **settings):
        settings = {f"caseopt.{name}": value for name, value in settings.items()}
        return self.events.connect(
            settings={"TimeZone": "UTC", "caseopt.enable_preimage": "off", **settings}
        )

    def check(self, steps, **settings):
        """`steps` gets a connection in a transaction, and returns what it returns in stock."""
        results = []
        for db in (self.connect(enabled="off"), self.connect(**settings)):
            db.run("BEGIN")
            results.append(steps(db))
            db.run("ROLLBACK")
        self.assertTrue(results[0])
        self.assertTrue(results[1] == results[0], "the result is not stock's")


class SettingChangedByTheStatement(Compared):
    def check_query(self, sql, node):
        self.assertIn(node, self.connect(case_min_rows=0).plan(sql))
        self.check(lambda db: db.rows(sql))
        self.check(lambda db: db.rows(sql), case_min_rows=0)

    def test_above_the_scan(self):
        for expression in (
            HOUR,
            "CASE WHEN id > 0 THEN current_setting('TimeZone') END",
            "CASE WHEN ts > ANY ('{2024-01-20,2024-01-21}'::date[]) THEN 1 END",
        ):
            with self.subTest(expression):
                self.check_query(
                    "SELECT c, set_config('TimeZone', zone_of(id), true)"
                    f" FROM (SELECT id, {expression} AS c FROM event OFFSET 0) q",
                    "CaseScan",
                )

    def test_by_a_stable_function_in_the_filter(self):
        self.check_query(f"SELECT {HOUR} FROM event WHERE enter_zone(id)", "CaseScan")
        self.check_query(f"SELECT sum({HOUR}) FROM part WHERE enter_zone(id)", "CaseAgg")

    def test_by_the_input_of_an_aggregate(self):
        self.check_query(
            "SELECT count(*) FILTER (WHERE ts::date = '2024-01-10' OR ts > date '2024-02-01')"
            " FROM event WHERE set_config('TimeZone', zone_of(id), true) <> ''",
            "CaseAgg",
        )
        self.check_query(
            "SELECT sum(id) FILTER (WHERE ts > date '2024-02-01')"
            " FROM event WHERE set_config('TimeZone', zone_of(id), true) <> ''",
            "CaseAgg",
        )

    def test_by_a_subquery_that_an_arm_reaches(self):
        self.check_query(
            "SELECT sum(hour), max(CASE WHEN id = 9 THEN (SELECT set_config('TimeZone', 'Japan', true))"
            " END) FROM (SELECT id, extract(hour FROM ts) AS hour FROM event OFFSET 0) q",
            "CaseAgg",
        )

    def test_by_a_trigger(self):
        self.check_query(f"INSERT INTO copy SELECT id, {HOUR} FROM event RETURNING *", "CaseScan")

    def test_immutable_expressions_keep_their_kernels(self):
        plan = self.connect().plan(
            "SELECT c, set_config('TimeZone', 'UTC', true)"
            " FROM (SELECT CASE WHEN id > 9 THEN ts END AS c FROM event OFFSET 0) q",
            "ANALYZE",
        )
        self.assertIn("Interpreted Rows: 0", plan)


class SettingChangedBetweenFetches(Compared):
    QUERIES = (
        f"SELECT {HOUR} FROM event",
        f"SELECT {HOUR} FROM part",
        "SELECT CASE WHEN id > 0 THEN id END, ts FROM event WHERE extract(hour FROM ts) < 5",
        "SELECT CASE WHEN id > 0 THEN current_setting('TimeZone') END FROM event",
        f"WITH q AS MATERIALIZED (SELECT {HOUR} FROM event) TABLE q",
    )

    @staticmethod
    def read_in_pieces(db, fetch):
        rows = []
        for number, count in enumerate([700, 1, 10, 300, 0]):
            rows += fetch(count)
            db.run(f"SET TimeZone = 'Etc/GMT-{3 * number + 1}'")
        return rows

    def check_portal(self, sql, setup=""):
        def steps(db):
            db.run(setup)
            db.bind("p", sql)
            return self.read_in_pieces(db, lambda count: db.fetch("p", count).rows)

        self.check(steps)

    def test_portal(self):
        for sql in self.QUERIES:
            with self.subTest(sql):
                self.assertIn("CaseScan", self.connect().plan(sql))
                self.check_portal(sql)

    def test_portal_over_sorted_groups(self):
        setup = "SET work_mem = '64kB'; SET hash_mem_multiplier = 1"
        keys = " ".join(f"WHEN id < {8 * n} THEN {n}" for n in range(1, 150))
        sql = f"SELECT CASE {keys} END, count(*) FILTER (WHERE ts > %s) FROM event GROUP BY 1 ORDER BY 1"
        db = self.connect()
        db.run(setup)
        self.assertRegex(db.plan(sql % "timestamptz '2024-01-05'"), r"(?s)Sort.*CaseAgg")

        def steps(db):
            db.run(setup)
            db.bind("p", sql % "date '2024-01-05'")
            first = db.fetch("p", 1).rows
            db.run("SET TimeZone = 'Japan'")
            return first + db.fetch("p").rows

        self.check(steps)

    def test_cursor(self):
        for sql in self.QUERIES:

            def steps(db, sql=sql):
                db.run(f"DECLARE c NO SCROLL CURSOR FOR {sql}")
                return self.read_in_pieces(db, lambda count: db.rows(f"FETCH {count or 'ALL'} c"))

            with self.subTest(sql):
                self.check(steps, case_min_rows=0)

    def test_function_that_returns_a_row_for_each_call(self):
        sql = "SELECT h, set_config('TimeZone', zone_of(h::int), true) FROM (SELECT hours() h) q"
        self.check(lambda db: db.rows(sql))


class Cursors(Compared):
    SQL = "SELECT id, CASE WHEN id % 3 = 0 THEN 'x' WHEN id % 3 = 1 THEN id::text END FROM "

    def test_backward(self):
        moves = ["FORWARD 700", "BACKWARD 600", "LAST", "ABSOLUTE 3", "PRIOR"]
        for scroll in ("SCROLL", ""):
            for source in ("event", "part", "event LIMIT 5000", "event ORDER BY 2, 1"):

                def steps(db, declare=f"DECLARE c {scroll} CURSOR FOR {self.SQL}{source}"):
                    db.run(declare)
                    return [db.rows(f"FETCH {move} c") for move in moves]

                with self.subTest(scroll=scroll, source=source):
                    self.check(steps, case_min_rows=0)

    def test_backward_over_sorted_groups(self):
        declare = """DECLARE c {} CURSOR FOR
                     SELECT k, 100 / count(*) FILTER (WHERE id > 9) FROM kind GROUP BY 1 ORDER BY 1"""
        db = self.connect()
        db.run("CREATE TABLE kind AS SELECT id, id % 7 AS k FROM event; ANALYZE kind")
        self.assertIn("GroupAggregate", db.plan(declare.format("NO SCROLL")))
        self.assertIn("CaseAgg", db.plan(declare.format("")))

        def steps(db):
            db.run(declare.format(""))
            return [db.rows(f"FETCH {move} ALL c") for move in ("FORWARD", "BACKWARD")]

        self.check(steps)

    def test_current_of(self):
        for table in ("event", "part"):
            declare = f"DECLARE c NO SCROLL CURSOR FOR {self.SQL}{table} WHERE id % 5 > 0"
            self.assertIn("CaseScan", self.connect().plan(declare))

            def steps(db, table=table, declare=declare):
                db.run(declare)
                delete = f"DELETE FROM {table} WHERE CURRENT OF c RETURNING id"
                return [(db.rows(f"FETCH {n} c")[-1], db.rows(delete)) for n in (1, 1, 900, 2500)]

            with self.subTest(table):
                self.check(steps)

    def test_current_of_a_paused_portal(self):
        def steps(db):
            db.bind("p", f"SELECT id, {HOUR} FROM event")
            delete = "DELETE FROM event WHERE CURRENT OF p RETURNING id"
            return [(db.fetch("p", n).rows[-1], db.rows(delete)) for n in (5, 1, 900)]

        self.check(steps)

    def test_with_hold(self):
        db = self.connect()
        db.run(f"BEGIN; DECLARE c NO SCROLL CURSOR WITH HOLD FOR {self.SQL}event")
        rows = db.rows("FETCH 700 c")
        db.run("COMMIT")
        rows += db.rows("FETCH ALL c")
        self.assertTrue(rows == self.connect(enabled="off").rows(f"{self.SQL}event"))


if __name__ == "__main__":
    harness.main()
