"""<sorted> and <thinned>: queries whose order or groups an index on a bare column can serve."""

from soak.compare import IN_ORDER
from soak.grammar import Grammar
from soak.rules.scripts import PLAN_MODE, local


def define(grammar: Grammar) -> None:
    _keys(grammar)
    _queries(grammar)
    _scripts(grammar)


def _keys(grammar: Grammar) -> None:
    """Equal values of a <key> print alike. Those of an <amount> may not."""
    add = grammar.add
    add("odd_zone", "'{America/St_Johns|America/New_York|Pacific/Apia|Australia/Lord_Howe}'")
    add("odd_zone", "'{UTC|America/Havana|America/Goose_Bay|Asia/Kathmandu|America/Juneau}'")
    add("local_time", "@t.ts::timestamp", "(@t.ts AT TIME ZONE {<odd_zone>|'EST'|'MSK'})")
    add("key", "@t.ts::date", "date_trunc('<unit>', @t.ts{|, <odd_zone>})", weight=4)
    add("key", "@t.{k|s|d|ts|f}", "<local_time>::date", weight=3)
    add(
        "key",
        "<local_time>",
        "date_trunc('<unit>', {<local_time>|@t.d}){|::date}",
        "(<local_time> AT TIME ZONE <odd_zone>)",
        "date_bin('{7 hours|1 day}', {@t.ts|<local_time>}, '2000-01-01')",
        "(@t.ts {+|-} interval '{5 hours|1 day|1 month}'){|::date}",
        "(@t.d + {1|interval '1 month'})",
        "@t.d::{timestamp|timestamptz}",
        "{@t.k / 2|-@t.k|3 - @t.k|@t.k * -2|@t.k::bigint|@t.id / -100|to_timestamp(@t.id / 50)}",
        "{halved|gapped|defaulted}(@t.k)",
        "{stepped(@t.x)|year_from_may(@t.d)}",
        'left(@t.s COLLATE "C", {1|2})',
        "width_bucket(@t.k, ARRAY[1, 4])",
    )
    add(
        "amount",
        "@t.{x|n}",
        "{floor|ceil|round|trunc|-}(@t.{x|n})",
        "floor(@t.{x|n} {*|/} {2|-2|3})",
        "{1 - @t.x|@t.x * 0|-(@t.k::float8)|@t.n::float8}",
        "{@t.k::numeric|@t.id / 7.0|@t.id::bigint / 1000.0}",
        "extract({year|isoyear|epoch|month} FROM {@t.ts|@t.d|<local_time>})",
        "date_part('{year|epoch}', @t.ts)",
    )
    add("direction", "{| DESC}", "{| DESC}", "{| DESC} NULLS {FIRST|LAST}")


def _queries(grammar: Grammar) -> None:
    add = grammar.add
    add("indexed", "moments", "moments", "moments_required", "moments_parts", "moments_view")
    add("indexed", "{moments_united|moments_secured|<table>}")
    add("narrowed", "", weight=3)
    add(
        "narrowed",
        " WHERE @t.k {= 2|IS NULL|IN (1, 3)|> 1|= (SELECT 3)}",
        " WHERE @t.{ts|x|d|s} IS NOT NULL",
        " WHERE <filter>",
        " WHERE (SELECT true) AND @t.id % 7 > 0",
    )
    add("narrowed", " WHERE @t.k = @o.k", " WHERE @t.d <= @o.d", weight=3)
    add("cut", "{| LIMIT 1| LIMIT 7| LIMIT 150}")

    rows = "FROM <indexed> @a<narrowed a>"
    shown = "trim_scale((<amount#v a>)::numeric)"
    add("sorted", f"SELECT <key a> {rows} ORDER BY 1<direction><cut>", weight=4)
    add(
        "sorted",
        f"SELECT {shown} {rows} ORDER BY <amount#v a><direction><cut>",
        f"SELECT @a.id {rows} ORDER BY {{<key a>|<amount a>}}<direction>, @a.id<direction><cut>",
        f"SELECT <key a>, <key a> {rows} ORDER BY 1<direction>, 2<direction><cut>",
        f"SELECT @a.k {{|+ 1|/ 2}}, {{@a.ts|<key a>}} {rows}"
        " ORDER BY 1<direction>, 2<direction><cut>",
        f"SELECT <key a>, count(*), sum(@a.id) {rows} GROUP BY 1 ORDER BY 1<direction><cut>",
        f"SELECT DISTINCT <key a> {rows} ORDER BY 1<direction><cut>",
        f"SELECT DISTINCT ON (1) {{@a.k|@a.k|<key a>}}, {{@a.ts|@a.ts|<key a>}} {rows}"
        " ORDER BY 1<direction>, 2<direction><cut>",
        weight=2,
    )
    add(
        "sorted",
        "SELECT <key a> FROM <indexed> @a <how> few @b ON @a.k = @b.k ORDER BY 1<direction><cut>",
        "SELECT <key#v a>, count(*) FROM <indexed> @a JOIN (SELECT DISTINCT ts::date AS day"
        " FROM moments) @b ON @a.ts::date = @b.day GROUP BY 1 ORDER BY 1<direction>",
        f"SELECT @a.id, rank() OVER (ORDER BY <key a><direction>) {rows} ORDER BY 1, 2",
    )
    add("extreme", "{min|max}({@t.ts::date|@t.d|<key>})", weight=3)
    add("extreme", "trim_scale({min|max}(<amount>)::numeric)")
    add("thinned", f"SELECT DISTINCT <key a> {rows}", f"SELECT <key a> {rows} GROUP BY 1", weight=2)
    add("thinned", f"SELECT count(*) FROM (SELECT DISTINCT <amount a> {rows}) q")
    add(
        "thinned", f"SELECT <extreme a>{{|, <extreme a>}} {rows}{{| HAVING count(1) > 0}}", weight=3
    )

    add("ordered", f"<sorted> {IN_ORDER}", weight=5)
    add("ordered", "<thinned>", weight=4)
    add(
        "ordered",
        "SELECT @a.id, ARRAY(SELECT q::text FROM (<sorted a>) q) FROM few @a",
        "SELECT @a.id, q.* FROM few @a, LATERAL (<thinned a>) q",
    )
    add(
        "ordered",
        "SELECT ARRAY(SELECT {gapped(k)|extract(epoch FROM ts)} FROM <indexed> ORDER BY 1<cut>),"
        " ARRAY(SELECT DISTINCT {k|date_trunc('year', ts)} FROM <indexed> ORDER BY 1<direction>)",
        weight=2,
    )


def _scripts(grammar: Grammar) -> None:
    add = grammar.add
    move = local("TimeZone = <odd_zone>")
    add("tempting", "", local("enable_seqscan = off"), weight=0.5)
    add("tempting", local("enable_seqscan = off", "random_page_cost = 0.1", "enable_sort = off"))
    add("order_script", "<ordered>", weight=5)
    add(
        "order_script",
        f"{PLAN_MODE}PREPARE q AS <sorted>;\nEXECUTE q {IN_ORDER};\n{move}EXECUTE q {IN_ORDER}",
        f"{PLAN_MODE}PREPARE q AS <thinned>;\nEXECUTE q;\n{move}EXECUTE q",
        f"DECLARE c {{SCROLL |}}CURSOR FOR <sorted>;\n{{|{move}}}FETCH ALL c {IN_ORDER};\n"
        f"FETCH BACKWARD ALL c {IN_ORDER}",
    )
    start = f"<settings>{{|{move}}}<tempting>"
    add("script", f"{start}<order_script +ranges>", weight=13)
    add("script", f"{start}<parallel>{{<order_script +ranges>|<sorted> {IN_ORDER}}}", weight=7)
