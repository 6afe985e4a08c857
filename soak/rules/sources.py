"""<source>, which is anything in FROM with the narrow columns, and <query> over such sources."""

from soak.datatypes import NARROW
from soak.grammar import Grammar

NAMES = ", ".join(NARROW)
# Values that are equal but print differently are made alike, for where one stands for several.
CANONICAL = "SELECT id, ts, d, x + 0 AS x, trim_scale(n) AS n, k, s, f FROM <source> @a"


def define(grammar: Grammar) -> None:
    _tables(grammar)
    _subqueries(grammar)
    _queries(grammar)


def _tables(grammar: Grammar) -> None:
    add = grammar.add
    add("table", "plain", "ranged", weight=4)
    add("table", "barred_plain", "barred_ranged", "viewed", weight=2)
    add("table", "odd", "domains", "computed", "parent", "secured", "secured_parts", "united")
    add("table", "listed", "flagged", "hashed", "hashed_pair", "paired", "tenants", "floored")
    add("table", "barred_{twice|distinct|top|grouped|join}", weight=4)
    add("table", "far", "far_asked", "sharded", "barred_far", needs="foreign")
    add("table", "collated", needs="icu")
    add("table", "made", weight=40, needs="made")
    add("source", "<table>", weight=7)
    add("source", "(<rows>)", weight=3, nests="source")
    add("source", "{since|in_tokyo|right_here}(<day_value>::date)", weight=0.3)


def _subqueries(grammar: Grammar) -> None:
    add = grammar.add
    changes = {
        "ts": "@t.ts + interval '3 hours'|date_trunc('hour', @t.ts)",
        "d": "@t.ts::date|coalesce(@t.d, date '2023-11-05')|date '2023-11-05'",
        "x": "@t.x * 2|coalesce(@t.x, 3)|2.5::float8",
        "n": "CASE WHEN <test> THEN @t.n END",
        "k": "@t.k + 1|coalesce(@t.k, 2)|3|NULL::int|CASE @t.k {WHEN <digit> THEN <digit> }*9END",
        "s": "left(@t.s, 3)|CASE WHEN @t.f THEN @t.s ELSE 'ab' END",
    }
    add("digit", "{1|0|2|3|4|5|6|7|8|9}")
    for name in NARROW:
        add(f"output_{name}", f"@t.{name}", weight=6)
        if name in changes:
            add(f"output_{name}", f"{{{changes[name]}}} AS {name}", weight=1.5)
            add(f"output_{name}", f"@o.{name}", weight=1.5)
    add("outputs", "@t.*")
    add("outputs", ", ".join(f"<output_{name}>" for name in NARROW), weight=4)
    mixed = ", ".join("@a.id" if name == "id" else f"{{@a|@b}}.{name}" for name in NARROW)

    add("select", "SELECT <outputs a> FROM <source> @a{| WHERE <filter a>}")
    add("rows", "TABLE plain", weight=0)
    add("rows", "<select>", "<select> UNION ALL <select>", "<select> OFFSET 0", weight=3)
    add(
        "rows",
        f"{CANONICAL} {{UNION|INTERSECT|EXCEPT|EXCEPT ALL}} {CANONICAL} WHERE <filter a>",
        f"SELECT * FROM (<select>) @a ORDER BY {NAMES}, x::text, n::text LIMIT 60",
        f"SELECT {mixed} FROM <source> @a {{|LEFT |RIGHT |FULL }}JOIN <source> @b"
        " ON @a.id = @b.id AND {<filter a>|<filter b>}",
        f"SELECT {mixed} FROM <keyed#t> @a JOIN <keyed#t> @b ON @a.id = @b.id"
        " WHERE <filter a> AND <filter b a>",
        "SELECT min(id) AS id, ts, d, max(x + 0) AS x, sum({n|CASE WHEN <test a> THEN n END}) AS n,"
        " k, min(s) AS s, f FROM <source> @a"
        " GROUP BY {d, k, f, ts|ROLLUP (d, k, f, ts)|GROUPING SETS ((d, k, ts), (d, f))}",
        f"SELECT {NAMES} FROM (SELECT *, rank() OVER (PARTITION BY ts, k ORDER BY id) AS r"
        " FROM <source> @a) @b WHERE r = 1",
        "WITH c AS {|NOT MATERIALIZED }(<select>) TABLE c UNION ALL SELECT * FROM c WHERE k = 2",
    )
    add("keyed", "plain", "hashed", "computed")


def _queries(grammar: Grammar) -> None:
    add = grammar.add
    add("how", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN")
    add("small", "few", "few", "repeats")
    add("where", "<filter>", weight=8)
    add(
        "where",
        "<filter> AND <filter>",
        "<filter> AND {|NOT }EXISTS (SELECT FROM <source> @a WHERE <join a>)",
        "@t.id {|NOT }IN (SELECT @a.id FROM <source> @a WHERE <filter a>)",
    )
    add("result", "@t.id", weight=3)
    add("result", "@t.*", "count(*), sum(@t.id)", "min(@t.ts), max(@t.d)", "max(@t.ts)")
    add("result", "@t.id, <conditional>", "<aggregate>")

    add("query", "SELECT <result a> FROM <source> @a WHERE <where a>", weight=8)

    # Conditional aggregates imply a filter.
    add("bare", "@t.k = <digit>", "@t.k IN (<digit>, <digit>)", "@t.d {=|>=|< }<a_day>", weight=2)
    add("bare", "@t.{k|d|ts|f} IS {|NOT }NULL", "@t.f IS {|NOT }{TRUE|FALSE}", "<filter>")
    add("implying", "count(*) FILTER (WHERE <bare>{| AND <bare>})", weight=2)
    add(
        "implying",
        "sum(CASE WHEN <bare> THEN @t.id END)",
        "max(CASE @t.k WHEN <digit> THEN @t.id END)",
    )
    add(
        "query",
        "SELECT <implying a>{|, <implying a>} FROM <source> @a{| WHERE <bare a>}",
        "SELECT <implying a> FROM <table> @a JOIN <source> @b ON @a.k = @b.k{| WHERE <bare b>}",
    )
    add(
        "query",
        "SELECT @a.id, @b.id FROM <small> @a <how> <source> @b ON <join b a>"
        "{| WHERE <filter a>| WHERE <filter b a>}",
        "SELECT <result b a> FROM <small> @a, LATERAL (<select a> UNION ALL <select a>) @b"
        " WHERE <filter b>",
        "SELECT @a.id, (SELECT {sum(@b.id)|max(@b.ts)|count(*)} FROM <source a> @b"
        " WHERE {<join b a>|<filter b a>}) FROM few @a",
        weight=3,
    )
    add(
        "query",
        "SELECT @a.{ts|d|k|id} FROM <source> @a WHERE <where a> ORDER BY 1{| DESC} LIMIT 7",
        "SELECT ARRAY(SELECT @a.{ts|d|k|id} FROM <source> @a WHERE <where a> ORDER BY 1{| DESC})",
        "SELECT @a.k, @a.ts, count(*) FROM <source> @a WHERE <filter a>"
        " GROUP BY {1, 2|ROLLUP (1, 2)} HAVING @a.ts::date >= <day_value>",
        "SELECT <group_key a>, <aggregate a> FROM <source> @a WHERE <where a> GROUP BY 1",
        "SELECT <result a b> FROM <source> @a <how> <source> @b ON <join b a> WHERE <where a b>",
        "SELECT @a.id, @b.id FROM <source> @a FULL JOIN <source> @b"
        " ON {@b.id = @a.id|floor(@b.x) = @a.x} AND <filter b a>{| WHERE <filter a b>}",
        "SELECT @a.id, @b.* FROM few @a {|LEFT }JOIN LATERAL (<rows a>) @b"
        " ON {<filter b>|<join b a>}",
        "SELECT @a.id, @b.id, @c.id FROM few @a <how> <source> @b ON <join b a>"
        " <how> <source> @c ON <join c b a>{| WHERE <filter b a c>}",
        "SELECT @a.id FROM <small> @a WHERE {|NOT }EXISTS (SELECT FROM <source a> @b"
        " WHERE <join b a>)",
        "SELECT @a.id, @b.id FROM few @a JOIN <source> @b ON <day b> = @a.d WHERE @a.d = <a_day>",
        "WITH c AS MATERIALIZED (<rows>) SELECT <result a> FROM c @a WHERE <filter a>",
        "WITH RECURSIVE c AS (SELECT id, d, k FROM few UNION SELECT @a.id, @a.d, @a.k"
        " FROM c JOIN <table> @a ON <day a> = c.d AND @a.k = c.k + 1) TABLE c",
    )

    # The range comes from one outer table, and the unique key from another.
    add(
        "split_join",
        "SELECT @a.id, @b.id, @c.id FROM repeats @a JOIN (SELECT id, id % 9 AS k FROM plain) @b"
        " ON @a.k + 1 = @b.k {|LEFT }JOIN {plain|<table>} @c ON <bucket c a> AND @c.id = @b.id",
    )

    # Tables that are partitioned alike, and pruned differently.
    for left, right, keys in [
        ("ranged", "{twin|secured_parts}", ["ts"]),
        ("ranged", "twin", ["ts", "x"]),
        ("listed", "listed", ["k", "f"]),
        ("hashed", "hashed", ["id"]),
        ("hashed_pair", "hashed_pair", ["k", "d"]),
    ]:
        on = " AND ".join(f"@a.{key} = @b.{key}" for key in keys)
        add(
            "partitionwise",
            f"SELECT @a.{keys[0]}, count(*), sum(@b.id) FROM {left} @a {{<how>|FULL JOIN}}"
            f" (SELECT * FROM {right} @c{{| WHERE <filter c>}}) @b ON {on} AND <filter b a>"
            "{| WHERE <filter a>} GROUP BY 1",
        )

    # These tables have no index, so only the order of evaluation keeps the error away.
    add(
        "guarded",
        "SELECT id FROM origin @a WHERE (<test a> OR 100 / k > 60) AND abs(k * 2 + 0 * id) > 0",
        "SELECT id FROM origin @a WHERE <number a> <operator>"
        " {100 / coalesce(id, 0)|coalesce(id::text, 'n/a')::int|100 / CASE WHEN id > 0 THEN 50"
        " ELSE 0 END}",
        "SELECT id FROM origin @a WHERE CASE WHEN id > 0 THEN <number a> ELSE 1 / (SELECT 0) END"
        " <operator> <number_value>",
    )
