"""The tables, views and functions that generated queries use. They are the same for every seed.

Inside a view a table's alias begins with "v", and a partition's name ends in a number: that is
how shapes.py tells them in a plan.
"""

from __future__ import annotations

import random
from pathlib import Path

from soak.datatypes import NARROW, VALUES, WIDE, WideColumn, literal

NAMES = ", ".join(NARROW)
COLUMNS = ", ".join(f"{name} {kind}" for name, kind in NARROW.items())
REVERSED = ", ".join(f"{name} {kind}" for name, kind in reversed(NARROW.items()))
WIDE_ROWS = 1300  # Three batches.

# The rows lie around the end of summer time in America, and a few around its start.
ORIGIN = f"""
CREATE TABLE origin ({COLUMNS});
INSERT INTO origin SELECT i,
    CASE WHEN i > 138 THEN timestamptz '2024-03-10 04:20Z' + (i - 138) * interval '20 min'
         WHEN i % 17 > 0 THEN timestamptz '2023-10-30 00:00Z' + i * interval '97 min' END,
    CASE WHEN i % 19 > 0 THEN date '2023-10-28' + i * 5 % 14 END,
    CASE WHEN i % 50 = 1 THEN 'NaN' WHEN i = 40 THEN '-0'
         WHEN i % 13 > 0 THEN (i * 7 % 80 - 12) / 8::float8 END,
    CASE WHEN i % 11 > 0 THEN round((i * 3 % 40 - 6) / 4.0, 2 + i % 2) END,
    nullif(i % 10 - 1, 8),
    (ARRAY['a', 'ab', 'abc', 'Ab', 'ab%', 'b', 'bä', '', NULL, 'ac', 'abd'])[1 + i % 11],
    (ARRAY[true, false, NULL])[1 + i % 7 % 3]
FROM generate_series(1, 150) i;
"""
REMOTE = f"""{ORIGIN}
CREATE INDEX ON origin (ts);
CREATE TABLE early AS SELECT * FROM origin WHERE ts < '2023-11-03 00:00Z';
ANALYZE;
"""

BY_TIME = (
    "RANGE (ts)",
    "FROM (MINVALUE) TO ('2023-11-02 00:00Z')",
    "FROM ('2023-11-02 00:00Z') TO ('2023-11-05 05:00Z') | RANGE (x) | FROM (0) TO (4) | DEFAULT",
    "FROM ('2023-11-05 05:00Z') TO ('2023-11-07 00:00Z')",
    "DEFAULT",
)
THIRDS = [f"WITH (MODULUS 3, REMAINDER {remainder})" for remainder in range(3)]
# The key, then the bounds. After a bar comes the same for a partition's own partitions.
PARTITIONED = {
    "ranged": BY_TIME,
    "twin": BY_TIME,
    "secured_parts": BY_TIME,
    "listed": ("LIST (k)", "IN (0, 1)", "IN (2, NULL) | LIST (f) | IN (true) | DEFAULT", "DEFAULT"),
    "flagged": (
        "LIST (f)",
        "IN (true)",
        "IN (false) | RANGE (s) | FROM ('ab') TO ('ac') | DEFAULT",
        "IN (NULL)",
    ),
    "hashed": ("HASH (id)", *THIRDS),
    "hashed_pair": ("HASH (k, d)", *THIRDS),
    "paired": (
        "RANGE (k, d)",
        "FROM (0, MINVALUE) TO (2, '2023-11-03')",
        "FROM (2, '2023-11-03') TO (2, '2023-11-06')",
        "FROM (3, MINVALUE) TO (5, MAXVALUE)",
        "DEFAULT",
    ),
    "tenants": ("RANGE (k, ts)", "FROM (1, MINVALUE) TO (1, MAXVALUE)", "DEFAULT"),
    "floored": (
        "RANGE (floor(n))",
        "FROM (0) TO (3) | RANGE (n) | FROM (0) TO (2) | DEFAULT",
        "DEFAULT",
    ),
}
INDEXES = {
    "plain": ["(ts)", "(d)", "(x)", "(n)", "(k, ts)", "(s text_pattern_ops)"],
    "odd": [
        "(ts DESC NULLS LAST, x) INCLUDE (id)",
        "(f, k DESC, n)",
        "(id) WHERE x >= 4",
        "(d) WHERE NOT coalesce(f, false)",
        "(x) WHERE k / 2 = 1",
        "(k, floor(x))",
        "((coalesce(k, 0)))",
        f"({NAMES})",
        "USING hash (k)",
        "USING brin (ts, n)",
        "USING spgist (s)",
    ],
    "domains": ["(ts)", "(x)", "(n)", "(k)", "(s varchar_pattern_ops)", '(s COLLATE "C")'],
    "secured": ["(ts)", "(x)", "(n)"],
    "zoned": ["(ts)"],
    "ranged": ["(ts)", "(x)"],
    "twin": ["(ts)", "(d)"],
    "secured_parts": ["(ts)"],
    "listed": ["(k)", "(n)"],
    "flagged": ["(s)"],
    "hashed": ["(ts)"],
    "hashed_pair": ["(d)"],
    "paired": ["(k, d)"],
    "tenants": [],
    "floored": ["(n)"],
}

COLLATED = f"""
CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TABLE collated ({COLUMNS.replace("s text", 's text COLLATE "und-x-icu"')});
INSERT INTO collated TABLE origin;
CREATE INDEX ON collated (s);
CREATE INDEX ON collated (s text_pattern_ops);
CREATE INDEX ON collated (s COLLATE blind);
"""


def local(major: int) -> str:
    generated = "VIRTUAL" if major >= 18 else "STORED"
    sql = f"""{ORIGIN}
    CREATE TYPE mood AS ENUM ('sad', 'calm', 'meh', 'glad');
    CREATE DOMAIN moment AS timestamptz;
    CREATE DOMAIN small AS int CHECK (VALUE < 50);
    CREATE DOMAIN word AS varchar(8);
    CREATE DOMAIN amount AS numeric(12,2);
    CREATE TABLE plain ({COLUMNS}, PRIMARY KEY (id), UNIQUE (k, id));
    CREATE TABLE odd ({COLUMNS});
    CREATE TABLE secured ({COLUMNS});
    CREATE TABLE zoned ({COLUMNS});
    CREATE TABLE domains (id int UNIQUE, ts moment, d date, x real, n amount, k small, s word,
        f bool);
    CREATE TABLE computed (id int PRIMARY KEY, ts timestamptz,
        d date GENERATED ALWAYS AS ((ts AT TIME ZONE 'Asia/Tokyo')::date) {generated},
        x float8, n numeric, k int GENERATED ALWAYS AS (coalesce(floor(n)::int, 3)) {generated},
        s text, f bool);
    """
    sql += "".join(_partitioned(name, COLUMNS, *parts) for name, parts in PARTITIONED.items())
    for name, indexes in INDEXES.items():
        sql += f"INSERT INTO {name} TABLE origin;"
        sql += "".join(f"CREATE INDEX ON {name} {index};" for index in indexes)
    return sql + _wide() + Path(__file__).with_name("schema.sql").read_text()


def foreign(host: str, port: int, database: str, user: str) -> str:
    return f"""
    CREATE EXTENSION postgres_fdw;
    CREATE SERVER remote FOREIGN DATA WRAPPER postgres_fdw
        OPTIONS (host {literal(host)}, port '{port}', dbname {literal(database)});
    CREATE USER MAPPING FOR PUBLIC SERVER remote
        OPTIONS (user {literal(user)}, password_required 'false');
    CREATE FOREIGN TABLE far ({COLUMNS}) SERVER remote OPTIONS (table_name 'origin');
    CREATE FOREIGN TABLE far_asked ({COLUMNS}) SERVER remote
        OPTIONS (table_name 'origin', use_remote_estimate 'true');
    CREATE TABLE sharded ({COLUMNS}) PARTITION BY RANGE (ts);
    CREATE FOREIGN TABLE sharded_0 PARTITION OF sharded
        FOR VALUES FROM (MINVALUE) TO ('2023-11-03 00:00Z')
        SERVER remote OPTIONS (table_name 'early');
    CREATE TABLE sharded_1 PARTITION OF sharded DEFAULT;
    INSERT INTO sharded SELECT * FROM origin WHERE ts >= '2023-11-03 00:00Z' OR ts IS NULL;
    CREATE VIEW barred_far WITH (security_barrier) AS SELECT * FROM sharded v WHERE id % 5 > 0;
    """


def _partitioned(name: str, columns: str, key: str, *bounds: str) -> str:
    """Every other partition has its columns in reverse."""
    sql = f"CREATE TABLE {name} ({columns}) PARTITION BY {key};"
    for number, text in enumerate(bounds):
        bound, *below = text.split(" | ")
        child, order = f"{name}_{number}", REVERSED if number % 2 else COLUMNS
        sql += _partitioned(child, order, *below) if below else f"CREATE TABLE {child} ({order});"
        values = bound if bound == "DEFAULT" else f"FOR VALUES {bound}"
        sql += f"ALTER TABLE {name} ATTACH PARTITION {child} {values};"
    return sql


def _wide() -> str:
    """The first 300 rows have no NULL in a wide column, and the first 600 no edge."""
    chance = random.Random(0)
    columns = chance.sample(WIDE, len(WIDE))  # Mixes the alignments.

    def cell(number: int, position: int, column: WideColumn) -> str:
        if number > 300 and chance.random() < (0, 0.02, 0.3)[position % 3]:
            return "NULL"
        edge = column.edges and number > 600 and chance.random() < 0.03
        return literal(chance.choice(VALUES[column.type][edge]))

    rows = ", ".join(
        f"({number}, {', '.join(cell(number, *each) for each in enumerate(columns))})"
        for number in range(1, WIDE_ROWS + 1)
    )
    declared = ", ".join(f"{column.name} {column.declared}" for column in columns)
    names = ", ".join(column.name for column in columns)
    return f"""
    CREATE TABLE cells (number int, {declared});
    INSERT INTO cells VALUES {rows};
    CREATE TABLE wide AS
    SELECT number AS id, 'dropped'::text AS gone, ts, d, x, n, k, s, f, {names}
    FROM cells JOIN origin ON id = 1 + number % 150 ORDER BY number;
    DROP TABLE cells;
    """
