"""<filter> and <join>: conditions that a range can serve, on the narrow columns."""

from soak.grammar import Grammar


def define(grammar: Grammar) -> None:
    _functions(grammar)
    _comparands(grammar)
    for kind in ("number", "day", "word"):
        _tests(grammar, kind)
    _conditions(grammar)
    _printed(grammar)
    _calendar(grammar)
    _pages(grammar)


def _functions(grammar: Grammar) -> None:
    add = grammar.add
    add("number", "@t.k", "@t.x")
    add("number", "floor(@t.x)", weight=4)
    add(
        "number",
        "round(@t.x / 2)",
        "(-@t.x)",
        "{floor|ceil}(@t.n)",
        "(@t.n / 2)",
        "@t.n::int",
        "(@t.k / 2)",
        "(@t.k + <shift>)",
        "(<shift> - @t.k)",
        "@t.k::numeric",
        "(@t.id / 20)",
        "(@t.d - date '2023-11-01')",
        "width_bucket(@t.n, 0, 8, 4)",
        "CASE WHEN @t.k <> 0 THEN 8 / @t.k ELSE 0 END",
        "halved(@t.k)",
        "stepped(@t.x)",
    )
    add("number", "floor(<number>)", nests="function")
    add("day", "@t.ts::date", weight=6)
    add(
        "day",
        "@t.d",
        "date_trunc('day', @t.ts)",
        "(@t.ts AT TIME ZONE 'Asia/Tokyo')::date",
        "(@t.d + <shift>)",
        "date_trunc('week', @t.d)",
        "(@t.ts + <shift> * interval '5 hours')::date",
        "(@t.ts - interval '1 day')::date",
        "@t.d::timestamp",
    )
    add("word", "@t.s", "left(@t.s, 2)", "substr(@t.s, 1, 1)", "left(@t.s, <shift>)")
    add("word", "{lower|upper}(@t.s)", "{lower|upper}(left(@t.s, 2))")
    add("shift", "1", "2")
    add("shift", "@o.k")


def _comparands(grammar: Grammar) -> None:
    add = grammar.add
    add("number_value", "{2|0|1|3|3|5|7|2.5|-1}", weight=10)
    add("number_value", "NULL::int", "(SELECT 4)", "{opaque|in_leader}(3)", weight=0.6)
    add("number_value", "$1", weight=8, needs="params")
    add("number_value", "@o.{k|k|x|n}", weight=5)
    add("day_value", "<a_day>", weight=10)
    add(
        "day_value",
        "(SELECT <a_day>)",
        "to_date('2023-11-0{5|3}', 'YYYY-MM-DD')",
        "{opaque|in_leader}(<a_day>)",
        "(current_date - current_date + <a_day>)",
        weight=0.6,
    )
    add("day_value", "$2", weight=8, needs="params")
    add("day_value", "{@o.d|@o.d|@o.ts::date|(<a_day> + @o.k)}", weight=5)
    add("word_value", "{'ab'|'a'|'ab%'|'bä'|''|(SELECT 'ab'::text)}", weight=3)
    add("word_value", "$3", weight=2, needs="params")
    add("word_value", "@o.s")
    add("a_day", "date '2023-11-0{5|5|1|2|3|4|6|8}'", weight=12)
    add("a_day", "date '2024-03-{10|09}'")
    add("numbers", "ARRAY[1, 5]", "ARRAY(SELECT generate_series(1, 3))")
    add("numbers", "$4", weight=4, needs="params")


def _tests(grammar: Grammar, kind: str) -> None:
    add = grammar.add
    call, value = f"<{kind}>", f"<{kind}_value>"
    either = f"{{{value}|{call}}}"
    add(
        kind,
        f"coalesce({call}, {either})",
        f"nullif({call}, {value})",
        f"CASE WHEN <test> THEN {either} WHEN <test> THEN {either} END",
        f"CASE WHEN <test> THEN {either} ELSE {either} END",
        f"CASE @t.k WHEN 1 THEN {either} WHEN <number_value> THEN {either} END",
        weight=0.2 if kind == "word" else 0.7,
        nests="function",
    )
    weight = 1 if kind == "word" else 3
    add("test", f"{call} <operator> {value}", weight=7 * weight)
    add(
        "test",
        f"{value} <operator> {call}",
        f"{call} {{|NOT }}IN ({value}{{, {value}}}*2)",
        f"{call} {{|NOT }}BETWEEN {value} AND {value}",
        weight=weight,
    )
    add("test", f"{call} IS {{|NOT }}NULL", weight=weight / 3)


def _printed(grammar: Grammar) -> None:
    add = grammar.add
    add("printed_day", "to_char(<day>, 'YYYY-MM-DD{| HH24:MI}')", "@t.{ts|d}::text", weight=3)
    add("printed_day", "left(@t.ts::text, 10)", "to_char(@t.ts, 'YYYY-MM-DD') COLLATE \"C\"")
    add("day_text", "'2023-11-0{5|3|5 01|5 01:30|}'", "<day_value>::text", "'{2023-11|2024|}'")
    add("printed_number", "@t.{k|id}::text", "upper(@t.{k|id}::varchar)", "(@t.k + 1)::text")
    add("number_text", "'{3|-1|03|12|x|}'", "(<number_value>)::text")
    add(
        "test",
        "<printed_day> <operator> <day_text>",
        "<printed_day> BETWEEN <day_text> AND <day_text>",
        "<printed_day> {LIKE|ILIKE} '2023-11-0{5%|_|3 1%|5}'",
        "to_char(<day>, 'YYYYMMDD')::int <operator> {20231105|(20231100 + <number_value>)}",
        "<printed_number> <operator> <number_text>",
        "<printed_number> IN (<number_text>, <number_text>)",
        "<printed_number> LIKE '{1%|-%|1_}'",
        "{lower|upper}(@t.s) = {lower|upper}(<word_value>)",
        "<word> {LIKE|ILIKE|^@} '{a%|AB%|ab|A_|Bä|ab\\%}'",
        weight=2,
    )
    add("bucket", "@t.k IS NOT DISTINCT FROM @o.k")
    add("bucket", "<printed_number> = @o.k::text", "<printed_day> = @o.d::text")


def _calendar(grammar: Grammar) -> None:
    year, month, day = (f"extract({name} FROM <day#time>)" for name in ("year", "month", "day"))
    grammar.add(
        "number",
        f"({year}::int * 100 + trunc({month}) - 202308)",
        f"(({year} * 12 + {month}) * 31 + {day} - 752897)",
        f"((<shift> + 2022 - {year}) * 12 - {month} + 11)",
        "date_part('day', <day_value>::timestamptz - @t.ts)",
        "extract(year FROM age(date '2026-11-05', <day>))",
    )
    grammar.add(
        "test",
        "age(<day_value>, <day>) <operator> interval '{2 days|-1 day|0|4 months}'",
        "@t.ts BETWEEN '2023-11-04' AND '2023-11-07' AND (extract(hour FROM @t.ts) <operator>"
        " <number_value> OR {extract(day FROM @t.ts) = 5|extract(hour FROM @t.ts) > 20|<test>})",
        weight=2,
    )


def _pages(grammar: Grammar) -> None:
    for kind in ("number", "day", "word"):
        key, value, other = f"<{kind}#key>", f"<{kind}_value#from>", f"<{kind}_value>"
        grammar.add(
            "test",
            f"(<{kind}>, @t.id) {{< |<=|>|>=}} ({other}, 70)",
            f"{key} {{< |>|>=}} {value} OR {key} {{=|=|<=}} {{{value}|{value}|{other}}}"
            " AND @t.id < 70",
            weight=1.5,
        )


def _conditions(grammar: Grammar) -> None:
    add = grammar.add
    add(
        "test",
        "@t.ts::date BETWEEN (SELECT <a_day>) AND <day_value>",
        "floor(@t.x) BETWEEN <number_value> AND (SELECT {1|4|9})",
        weight=120,
        needs="spans",
    )
    add("operator", "=", weight=5)
    add("operator", "<", "<=", ">", ">=", "<>", "IS {|NOT }DISTINCT FROM")
    add(
        "test",
        "{|NOT }@t.f",
        "NOT coalesce(@t.f, false)",
        "@t.{k|ts|x|d} IS {|NOT }NULL",
        "@t.k = <number_value> AND <day> <operator> <day_value>",
        "<number> {= ANY|<> ALL|>= ALL|< ANY} (<numbers>)",
        "to_char(@t.ts, 'YYYY-MM-DD') = to_char(<day_value>, 'YYYY-MM-DD')",
        "extract(year FROM @t.ts) = 2023 AND extract(day FROM @t.ts) <operator> <number_value>",
        "@t.d BETWEEN '2023-11-01' AND '2023-11-09' AND extract(dow FROM @t.d) <operator> 3",
        "CASE WHEN @t.ts < <skipped_time> THEN 1 WHEN @t.ts < <skipped_time> THEN 2 ELSE 3 END"
        " <operator> {3|2|1}",
        "CASE @t.k {WHEN <number_value> THEN {1|2|3} }*9END <operator> 2",
        weight=1.5,
    )
    add("skipped_time", "timestamp '2024-03-10 {02:30|03:00|00:30|01:00}'")

    add("filter", "true", weight=0)
    add("filter", "(<test>)", weight=14)
    add("filter", "(<filter> AND <filter>)", "(<filter> OR <filter>)", weight=3, nests="filter")
    add(
        "filter",
        "(NOT <filter>)",
        "(<filter> IS {TRUE|FALSE|NOT TRUE|NOT FALSE|NULL})",
        "CASE WHEN <filter> THEN <filter> ELSE <filter> END",
        "(<filter> OR @t.id IN (SELECT id FROM few WHERE few.k {> 2|= @t.k}))",
        weight=0.7,
        nests="filter",
    )
    add("filter", "<bool>", weight=0.7, nests="filter")

    add("join", "@t.id = @o.id", weight=0.3)
    add("join", "<bucket>", weight=2)
    add("join", "<bucket> AND <same_key>", "<same_key> AND <filter>", "<bucket> AND <filter>")
    add("same_key", "@t.id = @o.id", "@t.id = @o.id", "@t.ts = @o.ts", "@t.k = @o.k")
    add("bucket", "<day> = @o.d", "<number> = @o.{k|x|n}", weight=4)
    add(
        "bucket",
        "<day> BETWEEN @o.d AND @o.d + 1",
        "(<day> = @o.d OR <number> = @o.x)",
        "<number> <operator> floor(@o.x) AND @t.k = @o.k",
    )
