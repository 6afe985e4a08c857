"""<typed>: scripts that store conditionals over columns with typmods in views and tables."""

from soak.grammar import Grammar

# The arms of each family, and how to print a value so that equal ones look alike.
FAMILIES = {
    "money": ("@t.price|@t.cost", "@t.fee|@t.n|0.00|1.50|0|1.005", "trim_scale(c)"),
    "names": ("@t.name", "@t.nick|@t.name::varchar(3)|'ab'|'abcdefghijklmnop'", "c"),
    "codes": ("@t.code", "@t.code::char(2)|'abcd'|'a'", "c::text"),
    "times": ("@t.seen", "@t.ts::timestamptz(0)|@t.ts|'2024-01-01 00:00:00.12345Z'", "c"),
}


def define(grammar: Grammar) -> None:
    for family, (columns, others, shown) in FAMILIES.items():
        _queries(grammar, family, columns, others)
        _scripts(grammar, family, shown)


def _queries(grammar: Grammar, family: str, columns: str, others: str) -> None:
    add = grammar.add
    column, arm = f"{{{columns}}}", f"<arm_{family}>"
    add(f"arm_{family}", column, f"{{NULL|{others}}}", weight=2)
    add(f"arm_{family}", f"<typed_{family}>", nests="value")
    add(
        f"typed_{family}",
        f"CASE WHEN @t.f THEN {column} END",
        f"CASE @t.k WHEN 1 THEN {arm} WHEN 2 THEN {column} ELSE {arm} END",
        f"{{COALESCE|GREATEST|LEAST|NULLIF}}({column}, {arm})",
        f"CASE WHEN true THEN {column} ELSE {arm} END",
    )

    value, table = f"<typed_{family}#value W>", "FROM {wide_few|wide_few|wide|wide_parts} @W"
    add(
        f"branch_{family}",
        f"SELECT {value} AS c, @W.id::int8 AS i {table}{{| ORDER BY 1| ORDER BY 1, 2 LIMIT 50}}",
        f"SELECT {value} AS c, count(*) AS i {table} GROUP BY {{1|ROLLUP (1)|1, ROLLUP (@W.k)}}"
        f"{{| ORDER BY 1| HAVING {value} IS NOT NULL}}",
        f"SELECT DISTINCT {value} AS c, count(*) AS i {table} GROUP BY 1, @W.k ORDER BY 1",
        f"SELECT DISTINCT ON (1) {value} AS c, @W.id::int8 AS i {table} ORDER BY 1, 2",
        f"SELECT {value} AS c, rank() OVER (PARTITION BY {value} ORDER BY @W.id) AS i {table}",
        f"SELECT (SELECT {value}) AS c, @W.id::int8 AS i FROM wide_few @W",
        f"SELECT c, i FROM (SELECT {value} AS c, @W.id::int8 AS i FROM wide_few @W) l"
        f" {{|LEFT |FULL }}JOIN (SELECT <typed_{family} X> AS c FROM wide_few @X) r USING (c)",
        f"SELECT {column.replace('@t', '@W')} AS c, @W.id::int8 AS i {table}",
    )
    body, branch = f"<body_{family}>", f"<branch_{family}>"
    add(f"body_{family}", branch, weight=5)
    add(
        f"body_{family}",
        f"({body}) {{UNION ALL|UNION ALL|UNION|EXCEPT}} ({branch})",
        f"WITH q AS ({body}) TABLE q",
        f"SELECT c, max(i) AS i FROM ({body}) q GROUP BY c",
        nests="source",
    )


def _scripts(grammar: Grammar, family: str, shown: str) -> None:
    body, show = f"<body_{family}#body>", f"SELECT {shown}, i FROM"
    keep = "{|SET LOCAL caseopt.keep_typmod = on;\n|SET LOCAL caseopt.keep_typmod = on;\n}"
    grammar.add(
        "typed",
        f"{keep}CREATE VIEW made AS {body};\n{show} made;\n"
        f"{{|CREATE OR REPLACE VIEW made AS {body};\n}}CALL restore_view();\n{show} restored",
        weight=3,
    )
    grammar.add(
        "typed",
        f"{keep}CREATE MATERIALIZED VIEW made AS {body};\nREFRESH MATERIALIZED VIEW made;\n"
        f"{show} made",
        f"{keep}CREATE TABLE made AS {body};\nINSERT INTO made {body};\n{show} made",
        # With default settings, what is stored never alters or rejects a later value.
        f"CREATE TABLE made AS {body};\nINSERT INTO made <body_{family}>;\n{show} made",
    )
    if family == "money":
        grammar.add(
            "typed",
            f"CREATE TABLE made AS {body};\nUPDATE made SET c = round(c / 7, 5);\n{show} made",
        )
