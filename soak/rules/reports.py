"""<report>: select lists and aggregates over the wide tables, for CaseScan and CaseAgg."""

from soak.datatypes import FLOATS, IDENTICAL, INTEGERS, VALUES
from soak.grammar import Grammar
from soak.rules.expressions import POPULARITY, hole

WHERE = "{| WHERE <wide_filter W>}"


def define(grammar: Grammar) -> None:
    _aggregates(grammar)
    _sources(grammar)
    _reports(grammar)


def _aggregates(grammar: Grammar) -> None:
    add = grammar.add
    add("only", "", "", " FILTER (WHERE <bool>)")
    add("aggregate", "count(*) FILTER (WHERE <bool>)", "count(<conditional>)<only>", weight=4)
    add("aggregate", "{bool_and|bool_or|every}(<conditional_bool>)<only>", weight=2)
    add("aggregate", "sum(CASE WHEN @t.k = <digit> THEN <numeric> ELSE 0 END)", weight=3)
    for name in VALUES:
        value = f"{{{hole(name)}|<conditional_{name}>|<conditional_{name}>}}"
        weight = POPULARITY[name]
        by_order = "" if name in IDENTICAL else "exact"
        add("any", value, weight=weight)
        add("group_key", value, weight=weight, needs=by_order)
        add("aggregate", f"count(DISTINCT {value})<only>", weight=weight / 5)
        if name not in ("bool", "uuid", "bytea", "jsonb"):
            add("aggregate", f"{{min|max}}({value})<only>", weight=weight / 3, needs=by_order)
        if name in [*INTEGERS, *FLOATS, "numeric"]:
            needs = "exact" if name in FLOATS else ""
            add("aggregate", f"{{sum|avg}}({value})<only>", weight=1 + weight, needs=needs)
            shared = f"<conditional_{name}#shared>"
            add("aggregate", f"sum({shared}) + avg({shared})", weight=0.5, needs=needs)
    _other_aggregates(grammar)
    add("aggregates", "<aggregate>{|, <aggregate>|{, <aggregate>}*3}")


def _other_aggregates(grammar: Grammar) -> None:
    """Those without a condition, with DISTINCT, or without a kernel."""
    add = grammar.add
    add(
        "aggregate",
        "count(*)",
        "sum(@t.k)",
        "max(@t.id)",
        "count(DISTINCT @t.id / {1|3})",
        weight=2,
    )
    add("aggregate", "{sum|avg|min}(DISTINCT {<int4>|<int8>|<numeric>::numeric(30,2)})<only>")
    add(
        "aggregate",
        "{stddev|var_pop}({<int4>|<numeric>})<only>",
        "bit_{or|xor}(<int8>)<only>",
        weight=2,
    )
    add(
        "aggregate",
        "{sum|avg}(DISTINCT {<numeric>|<float8>})<only>",
        "(avg(<float8#shared>) + stddev(<float8#shared>))",
        "{corr|regr_count}(<float8>, <float8>)<only>",
        "{sum|avg}(<interval>)<only>",
        "md5(string_agg(<text>, {','|<text>})<only>)",
        "md5(({array_agg|json_agg}(<any>)<only>)::text)",
        weight=1.5,
        needs="exact",
    )
    add(
        "bucket_key",
        "date_trunc('{hour|day|month}', {<timestamp>|<timestamptz>})",
        "{<timestamp>|<timestamptz>}::date",
        "to_char(<timestamp>, '{YYYY-MM|HH24|Dy}')",
        "extract({year|dow|month} FROM <timestamp>)",
        "floor(@t.id / {50|7.5}){| * 10}",
        "@t.id {/ 100|% 7}",
        "CASE WHEN @t.id < 500 THEN 'new' ELSE 'old' END",
    )
    add("group_key", "<bucket_key>", weight=6)


def _sources(grammar: Grammar) -> None:
    add = grammar.add
    add("wide_table", "wide", "wide_parts", weight=6)
    add("wide_table", "wide_view", "wide_parent", "wide_barred", weight=2)
    add("wide_table", "wide_few", "wide_empty", weight=0.5)
    add("wide_filter", "<bool>", "<bool> AND <bool>", "<filter>", "<filter> AND <bool>")
    add("wide_filter", "@t.id <= 600{| AND <bool>}", "@t.id % 512 < 2")

    rows = f"SELECT * FROM <wide_source> @W{WHERE}"
    add("wide_source", "<wide_table>", weight=16)
    add(
        "wide_source",
        f"({rows}{{| OFFSET 0}})",
        f"({rows} UNION ALL SELECT * FROM wide_few)",
        f"(WITH c AS MATERIALIZED ({rows}) TABLE c)",
        "(SELECT @W.* FROM <wide_source> @W {|LEFT }JOIN wide_few @X"
        " ON @W.k = @X.k{| AND <conditional_bool W X>})",
        "(SELECT * FROM wide TABLESAMPLE BERNOULLI (50) REPEATABLE (1))",
        weight=0.8,
        nests="source",
    )
    add("wide_source", f"({rows} LIMIT {{700|513|20}})", needs="exact", nests="source")


def _reports(grammar: Grammar) -> None:
    add = grammar.add
    table = f"FROM <wide_source> @W{WHERE}"
    add("listing", f"SELECT @W.id, <conditional W>{{|, <any W>|{{, <any W>}}*3}} {table}")
    add("summary", f"SELECT <aggregates W> {table}")
    add(
        "summary",
        f"SELECT <group_key W>, <aggregates W> {table} GROUP BY 1"
        "{| ORDER BY 1| HAVING count(*) FILTER (WHERE <bool W>) > 2}",
        f"SELECT <group_key W>, <group_key W>, @W.k, <aggregates W> {table} GROUP BY 1, 2, 3",
        weight=1.5,
    )
    add(
        "summary",
        f"SELECT <group_key W>, @W.k, grouping(@W.k), <aggregates W> {table} GROUP BY"
        " {ROLLUP (1, 2)|CUBE (2), 1|CUBE (1, 2)|GROUPING SETS (1, 2)|1, 2}{| ORDER BY 1, 2}",
        f"SELECT DISTINCT <group_key W>{{|, <group_key W>}} {table}{{| ORDER BY 1}}",
        f"SELECT <group_key W> {table} GROUP BY 1",
        weight=0.5,
    )
    # The rows arrive sorted by a column that only equals a key.
    add(
        "summary",
        "SELECT k, m, count(*) FROM (SELECT @W.k, @X.id, @W.id % 9 AS m FROM <wide_table> @W"
        f" JOIN wide_few @X ON @X.id = @W.id % 9{WHERE} ORDER BY 1, 2) q"
        " GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 5",
        weight=0.1,
    )
    # These imply a filter.
    add("rare", "@t.id {< 40|= 7|> 1190}", "@t.id < 99 AND <bool>", "@t.k = <digit>")
    add(
        "summary",
        "SELECT {{sum|count|max}(CASE WHEN <rare W> THEN <int4 W>{| WHEN <rare W> THEN 1} END)"
        "|sum(CASE @W.id WHEN 3 THEN <numeric W> WHEN 900 THEN 1 END)}"
        f"{{|, count(*) FILTER (WHERE <rare W>)}} {table}",
        weight=0.4,
    )
    add("report", "<listing>", "<summary>", weight=12)
    add("report", "<listing> LIMIT {1|100|513|700}", weight=4, needs="exact")
    # Results are compared in any order, so this makes the order a value.
    in_order = "SELECT md5(string_agg(q::text, ' ')) FROM (<listing> OFFSET 0) q"
    add("report", in_order, weight=4, needs="exact")
    add("report", in_order.replace("listing", "summary"), weight=2, needs="exact")

    # Nodes that are scanned again, with new parameters.
    outer = "(SELECT * FROM few WHERE id < 50) @a"
    add(
        "report",
        f"SELECT @a.id, q.* FROM {outer}, LATERAL (<summary a>) q",
        f"SELECT @a.id, q.* FROM {outer} LEFT JOIN LATERAL (<listing a> OFFSET 0) q ON true",
        f"SELECT @a.id, (SELECT count(*) FILTER (WHERE @W.k > @a.k) || ' ' || <aggregate W>"
        f" FROM <wide_table> @W WHERE <wide_filter W a>) FROM {outer}",
        f"SELECT @a.id, q.* FROM {outer}, LATERAL (SELECT <group_key W>, <aggregate W>,"
        " count(*) FILTER (WHERE @W.k > (SELECT @a.k)) FROM <wide_table> @W GROUP BY 1) q",
        f"SELECT @a.id, q.* FROM {outer} LEFT JOIN (<summary>) q ON @a.id < 20",
        f"SELECT @a.id, @a.k {{|NOT }}IN (SELECT <conditional_int4 W a> {table}) FROM {outer}",
        "WITH RECURSIVE r(k, s) AS (SELECT 0, '' UNION ALL SELECT r.k + 1, (SELECT concat("
        "count(*) FILTER (WHERE @W.k > r.k), <aggregate W>) FROM <wide_table> @W)"
        " FROM r WHERE r.k < 3) TABLE r",
        weight=1.5,
    )
    add(
        "report",
        f"SELECT DISTINCT <group_key W> {table}",
        f"SELECT <conditional_int4 W> {table} {{UNION|INTERSECT|EXCEPT ALL}}"
        " SELECT <conditional_int4 X> FROM <wide_table> @X",
        "SELECT <group_key W X>, <aggregates W X> FROM <wide_table> @W {<how>|FULL JOIN}"
        " <wide_table> @X ON @W.id {% 100|/ 2} = @X.id GROUP BY 1",
        "SELECT @W.id, @W.long, <aggregate W> FROM wide @W LEFT JOIN few ON few.k = @W.k"
        " GROUP BY @W.id",
        "SELECT count(CASE WHEN <bool W> THEN @W END), count(@W.ctid) FILTER (WHERE @W.f),"
        " <aggregate W> FROM {wide|wide_parts} @W",
        f"SELECT <conditional W>, generate_series(1, CASE WHEN <bool W> THEN 2 END) {table}",
        f"SELECT @W.id, <conditional W> {table} ORDER BY 1 LIMIT {{5|900}}",
        "SELECT @W.id, <conditional W>, rank() OVER (PARTITION BY <group_key W> ORDER BY @W.id)"
        f" {table}",
        "SELECT k % 2, sum(CASE WHEN n > 3 THEN n END), count(c) FILTER (WHERE k > 2) FROM"
        f" (SELECT @W.k, @W.id % 50, count(*) FILTER (WHERE <bool W>) AS n, <aggregate W> AS c"
        f" {table} GROUP BY 1, 2) q GROUP BY 1",
        weight=0.8,
    )

    # More groups than the least work_mem holds, each met again after the table is full.
    add(
        "many_groups",
        "SELECT @W.id / {2|3|5} % {90|230|400}, count(*) FILTER (WHERE <bool W>), <aggregates W>"
        " FROM {wide|wide_parts} @W GROUP BY 1",
    )
