"""pg_dump, pg_upgrade and DROP EXTENSION keep the types and rows of views and tables."""

import itertools

import harness

SCHEMA = """
CREATE DOMAIN amount AS numeric(12,2) NOT NULL;
CREATE TABLE t (id int, f boolean, price numeric(12,2), cost numeric(8,2), d amount,
                name varchar(5) COLLATE "C", tags varchar(3)[]);
INSERT INTO t VALUES (1, true, 10.5, 1.25, 1, 'one', '{a}'), (2, false, NULL, 2.5, 2, NULL, NULL);
CREATE INDEX ON t (COALESCE(cost, 0.00));

CREATE VIEW plain AS SELECT CASE WHEN f THEN price END AS c, CASE WHEN f THEN d END AS d,
    COALESCE(name, 'n/a') AS name, COALESCE(tags, '{}') AS tags, COALESCE(cost, 0.00) AS indexed FROM t;
CREATE VIEW stacked AS SELECT COALESCE(c, d) AS c FROM plain;
CREATE VIEW grouped AS SELECT DISTINCT COALESCE(price, cost) AS c, COALESCE(price, cost) + 1 AS e
    FROM t GROUP BY 1, id HAVING COALESCE(price, cost) > 0 ORDER BY 1;
CREATE VIEW odd_keys AS SELECT CASE WHEN random() < 2 THEN price END AS c,
    COALESCE(price, (SELECT min(cost) FROM t)) AS d, GREATEST(generate_series(1, 2)::numeric(8,2), price) AS e
    FROM t GROUP BY 1, 2, 3;
CREATE VIEW rolled AS SELECT COALESCE(price, cost) AS c, count(*) FROM t GROUP BY ROLLUP (1);
CREATE VIEW branches AS SELECT CASE WHEN f THEN cost END AS c FROM t GROUP BY 1
    UNION SELECT d FROM t UNION ALL SELECT NULL UNION SELECT 0.00;
CREATE RECURSIVE VIEW halves (n, c) AS SELECT 1, COALESCE(price, cost) FROM t
    UNION ALL SELECT n + 1, c / 2 FROM halves WHERE n < 3;
CREATE MATERIALIZED VIEW stored AS SELECT COALESCE(price, cost) AS c FROM t;
CREATE TABLE copied AS SELECT COALESCE(price, cost) AS c FROM t;

-- pg_dump breaks this cycle with a placeholder view and CREATE OR REPLACE VIEW.
ALTER TABLE t ADD PRIMARY KEY (id);
CREATE VIEW by_key AS SELECT id, COALESCE(price, cost) AS c FROM t GROUP BY id;
"""

COLUMNS = """
SELECT relname, attname, format_type(atttypid, atttypmod), attcollation::regcollation
FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v', 'm') AND attnum > 0
"""


def contents(database):
    """The type of every column, and the rows of every relation."""
    with database.connect() as db:
        types = {(table, column): rest for table, column, *rest in db.rows(COLUMNS)}
        return types, {table: sorted(db.rows(f"TABLE {table}"), key=repr) for table, _ in types}


class Dump(harness.TestCase):
    settings = {"caseopt.keep_typmod": "on"}

    def test_four_directions(self):
        made = {caseopt: self.database(SCHEMA, caseopt=caseopt) for caseopt in (False, True)}
        (stock_types, stock_rows), (types, rows) = contents(made[False]), contents(made[True])
        self.assertEqual(rows, stock_rows)
        for table in ("plain", "stacked", "grouped", "branches", "stored", "copied", "by_key"):
            self.assertEqual(stock_types[table, "c"][0], "numeric", table)
            self.assertEqual(types[table, "c"][0], "numeric(12,2)", table)

        for source, target in itertools.product(made, repeat=2):
            with self.subTest(made_with_caseopt=source, restored_with_caseopt=target):
                dump = made[source].run("pg_dump", "--schema=public").stdout
                self.assertNotIn("caseopt", dump)
                restored = self.database("DROP SCHEMA public", caseopt=target)
                restored.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=dump)
                self.assertEqual(contents(restored), contents(made[source]))

    def test_archive_that_creates_the_extension(self):
        source = self.database(SCHEMA, caseopt=False)
        source.connect().run("CREATE EXTENSION caseopt; CREATE VIEW later AS TABLE stacked")
        archive = harness.temporary_directory() / "archive"
        source.run("pg_dump", "--format=custom", "--file", archive)
        target = self.database(caseopt=False)
        target.run("pg_restore", "--exit-on-error", "--dbname", target.name, archive)
        self.assertEqual(contents(target), contents(source))

    def test_views_outlive_the_extension(self):
        database = self.database(SCHEMA)
        before = contents(database)
        db = database.connect()
        db.run("DROP EXTENSION caseopt")
        db.run("REFRESH MATERIALIZED VIEW stored")
        self.assertEqual(contents(database), before)

    def test_migration_runs_again(self):
        """The same CREATE OR REPLACE VIEW works on a view from before and from after."""
        db = self.database(SCHEMA, caseopt=False).connect()
        replace = "CREATE OR REPLACE VIEW {} AS SELECT COALESCE(price, cost) AS c FROM t"
        db.run(replace.format("before"))
        db.run("CREATE EXTENSION caseopt")
        for view in ("after", "before", "after"):
            db.run(replace.format(view))
        types = db.rows(f"{COLUMNS} AND relname IN ('before', 'after') ORDER BY relname")
        self.assertEqual([row[2] for row in types], ["numeric(12,2)", "numeric"])


class Upgrade(harness.TestCase):
    settings = {"shared_preload_libraries": "caseopt", "caseopt.keep_typmod": "on"}

    def test_upgrade(self):
        labelled = self.database(SCHEMA)
        unlabelled = self.database(f"{SCHEMA}; CREATE EXTENSION caseopt", caseopt=False)
        before = [contents(labelled), contents(unlabelled)]
        self.assertNotEqual(*before)
        self.server.stop()

        new = self.cluster(self.settings, start=False)
        binaries = harness.installation().bindir
        directories = ["-b", binaries, "-B", binaries, "-d", self.server.data, "-D", new.data]
        new.run("pg_upgrade", *directories, as_owner=True)
        new.start()

        self.assertEqual([contents(labelled.on(new)), contents(unlabelled.on(new))], before)
        db = unlabelled.on(new).connect()
        query = "SELECT caseopt.type_of(COALESCE(price, cost)) FROM t LIMIT 1"
        self.assertEqual(db.value(query), "numeric(12,2)")


if __name__ == "__main__":
    harness.main()
