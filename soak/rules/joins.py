"""<joined_report>: aggregates above hash joins, for CaseProbe."""

from soak.datatypes import FLOATS, INTEGERS, STRINGS, VALUES
from soak.grammar import Grammar


def define(grammar: Grammar) -> None:
    _conditions(grammar)
    _reports(grammar)


def _conditions(grammar: Grammar) -> None:
    """Each is between the wide rows @t and @o. Their columns have NULL, -0, NaN and repeats."""
    add = grammar.add
    add("id_key", "@t.id = @o.id", weight=2)
    add("id_key", "@t.id = @o.id {% 130|/ 2|- 700}", "@t.id{ % 300| * 1000003::int8} = @o.id * 3")

    for name in VALUES:
        if name != "money":  # It cannot be hashed.
            add("value_key", f"@t.{{a|edge}}_{name} = @o.{{a|edge}}_{name}")
    for family in (INTEGERS, FLOATS, STRINGS, [*INTEGERS, "numeric", "float8"]):
        column = f"{{a|edge}}_{{{'|'.join(family)}}}"
        add("value_key", f"@t.{column} = @o.{column}", weight=3)
    add("value_key", "@t.k = @o.k", "@t.x = @o.x", "@t.n = @o.n", "@t.long = @o.long")
    add("value_key", "@t.d = @o.ts::date", "@t.s = @o.s::name", "@t.code = @o.a_bpchar")
    add("value_key", "@t.s COLLATE blind = @o.a_text", needs="icu")

    add("beside_key", "")
    add("beside_key", "", weight=4)
    add(
        "beside_key",
        " AND <value_key>",
        " AND <bool>",
        " AND @t.{id|k|a_int4|added} {< |>|<>} @o.{id|k|a_int2}",
        " AND (@t.f OR @o.a_bool OR @t.id + @o.id > (SELECT 1000))",
        " AND md5(@t.s) > md5(@o.a_text)",
    )
    add("beside_key", " AND 7 / (@t.id - @o.k * 200) < 1", weight=0.5, needs="risky")


def _reports(grammar: Grammar) -> None:
    add = grammar.add
    add("dimension", "wide_few", weight=4)
    add("dimension", "(SELECT * FROM <wide_table> @D WHERE @D.id % {23|61} = 0{| AND <bool D>})")
    add("dimension", "(SELECT * FROM wide_view v WHERE id % 17 = 0)", "wide_empty", weight=0.5)
    add("join_type", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")

    def side(row: str, others: str) -> str:
        """A table, the word before its condition, and that condition."""
        rows = f"{row} {others}"
        return (
            f"{{<dimension> @{row} AFTER <value_key {rows}>|<wide_table> @{row} AFTER"
            f" <id_key {rows}>}}<beside_key {rows}>"
        )

    def join(row: str, others: str) -> str:
        return " <join_type> " + side(row, others).replace("AFTER", "ON")

    exists = "{|NOT }EXISTS (SELECT FROM " + side("E", "W").replace("AFTER", "WHERE") + ")"
    star = (
        f"{join('X', 'W')} <join_type> wide_few @Y ON <value_key Y W X><beside_key Y W>"
        " LEFT JOIN wide_few @Z ON <id_key Z W X>"
    )
    for rows, joined, weight in [("W X", join("X", "W"), 4), ("W X Y", star, 1), ("W", "", 2)]:
        last = " ".join(reversed(rows.split()))
        filters = f"{{true|<wide_filter W>|<bool {last}>}} AND {{true|{exists}}}"
        where = filters if joined else f"{exists}{{| AND <wide_filter W>}}"
        table = f"FROM {{<wide_table>|<wide_source>}} @W{joined} WHERE {where}"
        key = f"{{@{last[0]}.a_text|<group_key {last}>}}"
        sums = f"count(*), sum(@W.id), <in_order {last}>{{|, <aggregate {rows}>}}"
        add("joined_summary", f"SELECT {sums} {table}", weight=weight)
        add("joined_summary", f"SELECT {key}, {sums} {table} GROUP BY 1", weight=weight)
    add("in_order", "max(@t.a_text), count(@t.a_int8)")
    add("in_order", "sum(@t.a_float4), sum(@t.a_float8)", weight=2, needs="exact")

    add("joined_report", "<joined_summary>", weight=8)
    add(
        "joined_report",
        "SELECT @A.id, q.* FROM (SELECT * FROM wide_few WHERE id < 400) @A,"
        " LATERAL (<joined_summary A>) q",
        "SELECT (SELECT count(*) FROM (<joined_summary>) q), ARRAY(SELECT q::text"
        " FROM (<joined_summary>) q ORDER BY 1)",
    )
