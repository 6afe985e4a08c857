"""Random filters in random places give the rows that they give without the range rewrite.

SEED and QUERIES in the environment choose another or a longer run.
"""

import os
import random

import harness

SEED = int(os.environ.get("SEED", "1"))
QUERIES = int(os.environ.get("QUERIES", "500"))

SETUP = """
    CREATE TABLE plain (id int PRIMARY KEY, ts timestamptz, x float8, k int);
    INSERT INTO plain
    SELECT i, CASE WHEN i % 17 > 0 THEN timestamptz '2023-11-01 00:00Z' + i * interval '47 min' END,
           CASE WHEN i % 50 = 1 THEN 'NaN' WHEN i % 13 > 0 THEN (i * 7 % 100) / 8.0::float8 END,
           nullif(i % 9, 8)
    FROM generate_series(1, 300) i;
    CREATE INDEX ON plain (ts); CREATE INDEX ON plain (x); CREATE INDEX ON plain (k, ts);
    CREATE INDEX ON plain (id) WHERE x >= 6;

    CREATE TABLE ranged (LIKE plain) PARTITION BY RANGE (ts);
    CREATE TABLE early PARTITION OF ranged FOR VALUES FROM (MINVALUE) TO ('2023-11-04 00:00Z');
    CREATE TABLE late (k int, x float8, ts timestamptz, id int NOT NULL) PARTITION BY RANGE (x);
    ALTER TABLE ranged ATTACH PARTITION late
        FOR VALUES FROM ('2023-11-04 00:00Z') TO ('2023-11-08 00:00Z');
    CREATE TABLE late_low PARTITION OF late FOR VALUES FROM (0) TO (5);
    CREATE TABLE late_high PARTITION OF late DEFAULT;
    CREATE TABLE other PARTITION OF ranged DEFAULT;
    INSERT INTO ranged SELECT * FROM plain;
    CREATE INDEX ON ranged (ts); CREATE INDEX ON ranged (x); CREATE INDEX ON other (floor(x));

    CREATE TABLE parent (LIKE plain);
    CREATE TABLE low (CHECK (x < 4)) INHERITS (parent);
    CREATE TABLE high (CHECK (x >= 4)) INHERITS (parent);
    INSERT INTO low SELECT * FROM plain WHERE x < 4 OR x IS NULL;
    INSERT INTO high SELECT * FROM plain WHERE x >= 4;
    CREATE INDEX ON high USING brin (ts); CREATE INDEX ON low (x);

    CREATE VIEW united AS
    SELECT * FROM ranged UNION ALL SELECT id, ts + '1 hour', x / 2, k FROM plain
    UNION ALL SELECT 0, NULL, 3, 3;
    CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM united WHERE id % 3 > 0;
    CREATE VIEW barred_join WITH (security_barrier) AS
    SELECT a.id, b.ts, coalesce(b.x, 3) AS x, a.k
    FROM plain a LEFT JOIN ranged b ON b.id = a.id + 1 AND b.k > 2;
    CREATE VIEW barred_twice WITH (security_barrier) AS SELECT * FROM barred WHERE k <> 1;
    CREATE VIEW barred_top WITH (security_barrier) AS SELECT * FROM plain ORDER BY id LIMIT 150;
    CREATE VIEW grouped WITH (security_barrier) AS
    SELECT min(id) AS id, max(ts) AS ts, x, count(*)::int AS k FROM ranged GROUP BY x;

    CREATE TABLE probe AS
    SELECT i AS id, date '2023-11-02' + nullif(i, 4) AS day, nullif(i, 2)::float8 AS x, i AS k
    FROM generate_series(0, 5) i;
    ANALYZE
"""
TABLES = ["plain", "plain", "ranged", "ranged", "parent", "united", "barred", "barred_join"]
TABLES += ["barred_twice", "barred_top", "grouped"]
SHAPES = [
    "SELECT t.id FROM {t} t WHERE {f}",
    "SELECT t.id FROM {t} t WHERE {f} AND {f}",
    "SELECT min(t.ts), max(t.x) FROM {t} t WHERE {f}",
    "SELECT p.id, t.id FROM probe p {join} JOIN {t} t ON {j}",
    "SELECT p.id, t.id FROM probe p {join} JOIN {t} t ON {j} AND {f} WHERE {f}",
    "SELECT p.id, t.id FROM probe p FULL JOIN {t} t ON floor(t.x) = p.x AND {f}",
    "SELECT p.id, t.id FROM probe p JOIN {t} t ON t.ts::date = p.day WHERE p.day = '2023-11-05'",
    "SELECT p.id FROM probe p WHERE {negate} EXISTS (SELECT FROM {t} t WHERE {j} AND {f})",
    "SELECT t.id FROM {t} t WHERE {f} AND {negate} EXISTS (SELECT FROM probe p WHERE {j})",
    "SELECT p.id, (SELECT sum(t.id) FROM {t} t WHERE {j} AND {f}) FROM probe p",
    "SELECT p.id, s.* FROM probe p LEFT JOIN LATERAL"
    " (SELECT t.id, p.k + t.k FROM {t} t WHERE {j} AND {f}) s ON true",
    "SELECT p.id, t.* FROM probe p, LATERAL (SELECT id, ts, x, k, p.k AS pk FROM {t}"
    " UNION ALL SELECT id, ts, x, k, p.id FROM {t}) t WHERE {f}",
    "SELECT p.id, t.id, u.id FROM probe p {join} JOIN {t} t ON {j}"
    " {join} JOIN {t} u ON u.id = t.id + 1 AND floor(u.x) >= floor(t.x) WHERE {f}",
]
SWITCHES = ["seqscan", "hashjoin", "mergejoin", "bitmapscan", "indexscan", "material"]
ZONES = ["UTC", "America/Havana", "Asia/Kolkata", "Pacific/Kiritimati"]


class Generator(dict):
    """Fills each placeholder of a template with a fresh random choice."""

    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)

    def __missing__(self, key):
        return self.pick(*getattr(self, key))

    def pick(self, *templates):
        return self.random.choice(templates).format_map(self)

    t = TABLES
    join = ("INNER", "LEFT", "RIGHT")
    negate = ("", "NOT")
    op = ("=", "=", "=", "<", "<=", ">", ">=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
    truth = ("TRUE", "FALSE", "NOT TRUE", "NOT FALSE", "NULL")
    n = ("0", "2", "3", "5", "7", "2.5", "NULL::int", "$1", "(SELECT 4)")
    day = ("'2023-11-03'", "'2023-11-05'", "'2023-11-09'", "$2", "current_date - 7")
    number = ("floor(t.x)", "round(t.x / 2)", "t.k / 2", "t.x", "t.k", "floor(t.x)", "{choice}")
    choice = (
        "coalesce(t.x, t.k)",
        "nullif(t.k, {n})",
        "floor(coalesce(t.x, {n}))",
        "CASE WHEN {test} THEN {n} WHEN {test} THEN {number} END",
        "CASE WHEN {test} THEN 2 WHEN {test} THEN 3 ELSE 5 END",
        "CASE t.k WHEN 1 THEN {n} WHEN {n} THEN t.x ELSE 3 END",
        "CASE WHEN t.k <> 0 THEN 8 / t.k ELSE 0 END",
    )
    date = ("t.ts::date", "date_trunc('day', t.ts)", "(t.ts AT TIME ZONE 'Asia/Tokyo')::date")
    test = (
        "{number} {op} {n}",
        "{number} {op} {n}",
        "{n} {op} {number}",
        "{number} {negate} IN ({n}, {n}, {n})",
        "{number} {negate} BETWEEN {n} AND {n}",
        "{date} {op} {day}",
        "{date} {op} {day}",
        "{date} BETWEEN {day} AND {day}",
        "{date} IN ({day}, {day})",
        "{number} IS {negate} NULL",
        "(t.x IS NOT NULL AND t.ts IS NOT NULL)",
        "(extract(year FROM t.ts) = 2023 AND extract(day FROM t.ts) {op} {n})",
    )
    f = (
        *["{test}"] * 5,
        "({f} OR {f})",
        "({f} AND {f})",
        "NOT ({f})",
        "(({f}) IS {truth})",
        "CASE WHEN {test} THEN {f} ELSE {test} END",
    )
    j = (
        "{date} = p.day",
        "{number} = p.x",
        "{date} {op} p.day",
        "{number} {op} p.k",
        "{date} BETWEEN p.day AND p.day + 1",
        "t.k + p.k = p.id + 3",
        "(t.ts + p.k * interval '1 hour')::date = p.day",
        "({date} = p.day OR {number} = p.x)",
        "t.k = p.k AND {date} = p.day",
    )


class Placement(harness.TestCase):
    def outcome(self, db, enabled, statement):
        db.run(f"SET caseopt.enable_preimage = {enabled}")
        return db.plan(statement), sorted(db.rows(statement), key=repr)

    def test_same_rows(self):
        db = self.database(SETUP).connect(settings={"jit": "off"})
        generator = Generator(SEED)
        chance = generator.random
        changed = bounded = 0

        for _ in range(QUERIES):
            query = generator.pick(*SHAPES)
            settings = [f"enable_{name} = {chance.random() > 0.3}" for name in SWITCHES]
            settings += [
                f"enable_partitionwise_join = {chance.random() < 0.3}",
                generator.pick(*(f"TimeZone = '{zone}'" for zone in ZONES)),
                f"plan_cache_mode = force_{chance.choice(['generic', 'custom'])}_plan",
            ]
            script = "".join(f"SET {setting};" for setting in settings)
            script += f"DEALLOCATE ALL; PREPARE q(int, date) AS {query};"
            statement = f"EXECUTE q({chance.choice([3, 6, 'NULL'])}, '2023-11-05')"
            try:
                db.run(script)
                stock_plan, stock_rows = self.outcome(db, "off", statement)
                plan, rows = self.outcome(db, "on", statement)
            except (harness.SqlError, ConnectionError) as error:
                self.fail(f"{error}: {script}{statement}")
            self.assertTrue(rows == stock_rows, f"{script}{statement}\n{plan}")
            changed += plan != stock_plan
            bounded += "_bound(" in plan

        self.assertGreater(changed, QUERIES / 5)
        self.assertGreater(bounded, QUERIES / 20)


if __name__ == "__main__":
    harness.main()
