"""An expression of each type, such as <int4>, for the kernels and the lookup.

Only those that need the trait "risky" are meant to raise errors.
"""

from soak.datatypes import FLOATS, INTEGERS, NARROW, STRINGS, TIMES, VALUES, WIDE, literal
from soak.grammar import Grammar

# How often each type is chosen where any would do.
POPULARITY = dict.fromkeys(VALUES, 1) | {"int4": 6, "numeric": 5, "text": 4, "float8": 2, "int8": 2}
PARAMETERS = {"int4": "$1", "date": "$2", "text": "$3", "_int4": "$4", "numeric": "$5"}
RELATIVES = [[*INTEGERS, "numeric"], FLOATS, STRINGS, TIMES]


def hole(name: str, label: str = "") -> str:
    """The hole for an expression of a type."""
    return f"<{kind(name)}{label and '#' + label}>"


def kind(name: str) -> str:
    return "int4_array" if name == "_int4" else name


def define(grammar: Grammar) -> None:
    for name in VALUES:
        _leaves(grammar, name)
        _conditionals(grammar, name)
        _comparisons(grammar, name)
    _numbers(grammar)
    _strings(grammar)
    _times(grammar)
    _logic(grammar)


def _leaves(grammar: Grammar, name: str) -> None:
    add = grammar.add
    constant, column = f"constant_{name}", f"column_{name}"
    ordinary, edges = ([f"{literal(value)}::{name}" for value in part] for part in VALUES[name])
    add(constant, *ordinary, weight=30 / len(ordinary))
    add(constant, *edges, weight=3 / len(edges), needs="exact")
    add(constant, f"NULL::{name}")

    for narrow in (narrow for narrow, declared in NARROW.items() if declared == name):
        add(column, f"@t.{narrow}", weight=2)
        add(column, f"@o.{narrow}", weight=0.5)
    for wide in (wide for wide in WIDE if wide.type == name):
        add(column, f"@t.{wide.name}", weight=2, needs="wide exact" if wide.edges else "wide")
    add(column, f"<{constant}>", weight=0.01)
    if name in PARAMETERS:
        add(column, PARAMETERS[name], weight=3, needs="params")
    if extra := {"int4": "@t.added", "text": "@t.long"}.get(name):
        add(column, extra, needs="wide")

    add(kind(name), f"<{column}>", weight=12)
    add(kind(name), f"<{constant}>", weight=3)
    add(kind(name), f"{{(SELECT <{constant}>)|opaque(<{column}>::{name})}}", weight=0.5)


def _conditionals(grammar: Grammar, name: str) -> None:
    add = grammar.add
    conditional, value, constant = f"conditional_{name}", hole(name), f"<constant_{name}>"
    end = f"{{|ELSE {value} |ELSE {constant} }}END"
    add(kind(name), f"<{conditional}>", weight=2, nests="value")
    add("conditional", f"<{conditional}>", weight=POPULARITY[name])
    add(conditional, f"CASE WHEN <bool> THEN {value} {end}", weight=25)
    add(conditional, f"CASE {{WHEN <bool> THEN {value} }}*3{end}", weight=15)
    add(conditional, f"COALESCE({value}, {value}{{|, {value}}})", weight=10)
    add(conditional, f"{{NULLIF|GREATEST|LEAST}}({value}, {value})", weight=8)

    for second in ["int4", "text", "numeric", "date", "bpchar"]:
        one, other = "<column_int4#first>", f"<column_{second}#second>"
        both = [f"{one} = <relative_int4>", f"{other} = <constant_{second}>"]
        test = f"{{{' AND '.join(both)}|{' AND '.join(reversed(both))}}}"
        add(conditional, f"CASE {{WHEN {test} THEN {constant} }}*30{end}", weight=0.6)

    for key, popularity in POPULARITY.items():
        operand, match = hole(key, "operand"), f"<relative_{key}>"
        test = (
            f"{{{operand} = {match}|{operand} = {match}|{match} = {operand}"
            f"|{operand} IN ({match}, {match})|{operand} IS NOT DISTINCT FROM {match}"
            f"|{operand} = {match} OR {operand} = {match}}}"
        )
        computed = f"COALESCE(<column_{name}#shared>, {constant})"
        add(
            conditional,
            f"CASE {operand} {{WHEN {match} THEN {constant} }}*10{end}",
            f"CASE {operand} {{WHEN {match} THEN {computed} }}*18{end}",
            f"CASE {operand} {{WHEN {hole(key)} THEN {value} }}*2{end}",
            f"CASE {{WHEN {test} THEN {{{constant}|<column_{name}>}} }}*9"
            f"{{|WHEN <bool> THEN {value} }}{end}",
            weight=popularity / 5,
        )


def _comparisons(grammar: Grammar, name: str) -> None:
    add = grammar.add
    value, constant = hole(name), f"<constant_{name}>"
    family = next((family for family in RELATIVES if name in family), [name])
    add(f"relative_{name}", constant, weight=50)
    add(f"relative_{name}", *(f"<constant_{other}>" for other in family))
    weight = POPULARITY[name]
    add("comparison", f"{value} <compare> <relative_{name}>", weight=4 * weight)
    add(
        "comparison",
        f"{value} <compare> {{{'|'.join(map(hole, family))}}}",
        f"{constant} <compare> {value}",
        f"{value} IS {{|NOT }}NULL",
        f"{value} IS {{|NOT }}DISTINCT FROM {value}",
        f"{value} BETWEEN {value} AND {value}",
        f"{value} {{|NOT }}IN ({constant}{{, {value}|{{, {constant}}}*2|{{, {constant}}}*9}})",
        weight=weight,
    )


def _operations(grammar: Grammar, name: str, safe: list[str], risky: list[str]) -> None:
    for templates, needs in [(safe, ""), (risky, "risky")]:
        cast = [f"({template})::{name}" for template in templates]
        grammar.add(name, *cast, weight=6 / max(len(cast), 1), needs=needs, nests="value")


def _numbers(grammar: Grammar) -> None:
    grammar.add("integer", "<int4>", "<int2>", "<int8>")
    grammar.add("float", "<float8>", "<float4>")
    grammar.add("arithmetic", "+", "-", "*", "/")
    for name in INTEGERS:
        own = hole(name)
        safe = [
            "<integer> % {2|3|10|100}",
            f"{own} / {{2|7}}",
            f"{own} & {own}",
            f"{name}or({own}, {own})",
            "{length|char_length}(<string>)",
            "<bool>::int4",
            "strpos(<text>, {'a'|'é'|<text>})",
            f"{own} % 50 {{+|-|*}} {own} % 9",
        ]
        risky = [
            f"{own} <arithmetic> <integer>",
            f"{own} <arithmetic> {own}",
            f"{own} % <integer>",
            f"{{abs|-}}({own})",
            "{<integer>|<numeric>|<float>|<text>}",
            "width_bucket({<float8>|<numeric>}, {0|10}, {10|-2.5|100}, {4|1|7|0})",
            "{boom(<int4>)|<int4>::small|<date> - <date>|1 / (SELECT 0)}",
        ]
        _operations(grammar, name, safe, risky)
    for name in FLOATS:
        own = hole(name)
        safe = [
            f"{{abs|-|floor|ceil|round|trunc}}({own})",
            "<integer>",
            f"{own} {{+|-}} 0.1::{name}",
            "date_part('<field>', {<timestamp>|<timestamptz>})",
        ]
        _operations(grammar, name, safe, [f"{own} <arithmetic> <float>", "{<numeric>|<float>}"])
    safe = [
        "<numeric> {+|-|*} {<numeric>|<integer>}",
        "<numeric> / {3|0.7|100}",
        "{abs|-|floor|ceil|round|trunc}(<numeric>)",
        "{floor|ceil|trunc}(<numeric> / {3|0.7|-2|300|50.0})",
        "floor(extract(epoch FROM <moment>) / {300|86400})",
        "{round|trunc}(<numeric>, {1|-2|0|2|20})",
        "<integer>",
        "extract(<field> FROM {<timestamp>|<timestamptz>})",
        "extract({year|month|week|dow|isodow|isoyear} FROM <date>)",
    ]
    risky = [
        "<numeric> / <numeric>",
        "<numeric>::numeric({8,2|18,0|20,18|3,3|25,0|30,12})",
        "round(<numeric>, <int2> % 200)",
    ]
    _operations(grammar, "numeric", safe, risky)


def _strings(grammar: Grammar) -> None:
    grammar.add("string", "<text>", "<varchar>", "<bpchar>")
    grammar.add("collation", '"C"', '"default"')
    grammar.add("collation", '"und-x-icu"', '"tr-x-icu"', "blind", needs="icu exact")
    for name in STRINGS:
        safe = [
            "{lower|upper|btrim}(<string>)",
            "<string>",
            "{left|right}(<text>, <int4> % 9)",
            "<string> || <string>",
            "{ltrim|rtrim|initcap}(<string>)",
            "substr(<text>, <int4> % 9{|, 2|, abs(<int4> % 5)})",
            "{split_part(<text>, ' ', {1|2|-1})|replace(<text>, 'a', <text>)|btrim(<text>, 'aé')}",
            "<string>::varchar({1|4})",
            "to_char(<moment>, '{YYYY-MM|Dy DD|IYYY-IW|HH12 am|HH24:MI|SSSS|US|DD TZ|TMMon|}')",
            '{lower|upper}(<text> COLLATE <collation>) COLLATE "default"',
        ]
        _operations(grammar, name, safe, ["substr(<text>, 2, <int4>)"])


def _times(grammar: Grammar) -> None:
    grammar.add("unit", "day", "year", "quarter", "month", "week", "hour", "minute")
    grammar.add("field", "<unit>", "{dow|isodow|doy|isoyear|epoch}")
    grammar.add("moment", "<date>", "<timestamp>", "<timestamptz>")
    grammar.add("named_zone", "<zone>", "'{America/Sao_Paulo|PST|MSK}'")
    for name in TIMES:
        safe = [
            "{<timestamp>|<timestamptz>} AT TIME ZONE <named_zone>",
            "date_trunc('<unit>', <timestamptz>, <named_zone>)",
            "date_trunc('<unit>', {<timestamp>|<timestamptz>})",
            f"{hole(name)} {{+|-}} <constant_interval>",
            "<moment>",
        ]
        risky = [
            "<moment> {+|-} <interval>",
            "<date> {+|-} <int4>",
            "date_bin(<constant_interval>, {<timestamp>|<timestamptz>}, '2024-01-01 00:10')",
            "to_timestamp(<float8>)",
        ]
        _operations(grammar, name, safe, risky)
    grammar.add("time", "({<timestamp>|<timestamptz>})::time", nests="value")
    _operations(grammar, "interval", ["<timestamp> - <timestamp>"], ["<timestamptz> - <moment>"])


def _logic(grammar: Grammar) -> None:
    add = grammar.add
    add("compare", "=", "=", "<>", "<", "<=", ">", ">=")
    add(
        "comparison",
        "<int4> <compare> {ANY|ALL} ({<int4_array>|ARRAY[<int4>, <int4>]|'{5,7,NULL}'})",
        "<string> {|NOT }{LIKE|ILIKE} '{a%|%|%b_|_|é%|x\\%y|ab|%SS%|a %|a long%middle A%}'",
        "(<text> COLLATE <collation>) <compare> <constant_text>",
        "<int4> % {2|3|100} = 0",
        weight=15,
    )
    add("comparison", "<int4> {|NOT }IN (0{, <constant_int4>}*70)", weight=2)
    add("bool", "(<comparison>)", weight=50, nests="test")
    add("bool", "(<bool> {AND|OR} <bool>)", weight=12, nests="value")
    add(
        "bool",
        "(NOT <bool>)",
        "(<bool> IS {TRUE|NOT TRUE|FALSE|NOT FALSE|UNKNOWN})",
        weight=2,
        nests="value",
    )
