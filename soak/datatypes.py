"""The types, values and columns that the tables and the rules share."""

from __future__ import annotations

from typing import NamedTuple


class Values(NamedTuple):
    ordinary: list[str]
    edges: list[str]


def _values(ordinary: str, edges: str) -> Values:
    return Values(ordinary.split("|"), edges.split("|"))


VALUES = {
    "int2": _values("1|0|2|3|-1|7|100", "32767|-32768"),
    "int4": _values("1|0|2|3|4|5|6|7|-1|-5|10|99|1000|4097", "2147483647|-2147483648|46341"),
    "int8": _values(
        "1|0|2|-3|5|9|5000000000", "9223372036854775807|-9223372036854775808|288230376151711744"
    ),
    "numeric": _values(
        "1|0|0.0|0.00|1.0|1.00|2.5|-2.5|0.5|0.005|-0.001|12.345|99.99|10000|0.00010|123456789.12",
        "NaN|Infinity|-Infinity|288230376151711743|288230376151711744|-0.288230376151711743|1e15"
        "|1e-18|1e-19|1e40|1e300|99999999999999999.5|1.0000000000000000000000",
    ),
    "float4": _values("1|0|-0|0.1|2.5|-1.5|16777216", "NaN|Infinity|-Infinity|3.4e38|1e-38|1e-45"),
    "float8": _values(
        "1|0|-0|0.1|0.5|2.5|-1.5|1e15", "NaN|Infinity|-Infinity|1.7e308|1e140|5e-324|2147483647.5"
    ),
    "text": _values(
        "a||A|a |ab|abc|ABC|abcdefg|abcdefgh|abcdefgi|é|É|straße|x%y|x_y| pad "
        "|a long string with a middle A and an end|a long string with a middle B and an end",
        "1|12",
    ),
    "varchar": _values("a||A|a |ab|abc|é|abcdefgh", "ABCDEFGH|ß"),
    "bpchar": _values("a||A|a |ab|ab  |é|abcd", " a|ÿ"),
    "bool": _values("t|f", "t"),
    "date": _values(
        "2023-11-05|2024-02-29|2024-03-10|2023-12-31|2021-01-03|2011-12-30|2018-11-04",
        "infinity|-infinity|0001-01-01|9999-12-31|0044-03-15 BC|5874897-12-31",
    ),
    "timestamp": _values(
        "2024-01-01|2024-03-31 12:30|2023-11-05 00:30|2020-12-31 23:59:59.999999|1969-07-20 20:17",
        "infinity|-infinity|2024-03-10 02:30|2011-12-30 12:00|294276-12-31 23:00|0100-01-01 BC",
    ),
    "timestamptz": _values(
        "2024-01-01 00:00Z|2024-03-10 07:00Z|2023-11-05 04:30Z|2023-11-05 05:30Z|1890-01-01 00:00Z",
        "infinity|-infinity|0002-01-01 00:00Z|2011-12-30 10:00Z|294276-12-30 00:00Z",
    ),
    "interval": _values(
        "1 day|0|24 hours|1 mon|30 days|-1 hour|1 year 2 mons|90 minutes", "178000000 years"
    ),
    "time": _values("00:00|12:00|12:00:00.5", "24:00"),
    "money": _values("0|1.5|-2|100", "92233720368547758.07"),
    "mood": _values("sad|calm|meh|glad", "calm"),
    "uuid": _values("|".join(f"{n}{'0' * 30}{n // 2}" for n in range(5)), "f" * 32),
    "bytea": _values("a||ab|abcdefghijklmnopqr", "\\x00"),
    "jsonb": _values('1|1.0|"a"|[1, 2]|null', "[]"),
    "_int4": _values("{1}|{}|{1,2}|{1,NULL}", "{2147483647}"),
}
INTEGERS = ["int2", "int4", "int8"]
FLOATS = ["float4", "float8"]
STRINGS = ["text", "varchar", "bpchar"]
TIMES = ["date", "timestamp", "timestamptz"]
# Equal values of these print alike, so it does not matter which of them stands for a group.
IDENTICAL = [*INTEGERS, *TIMES, "text", "varchar", "bool", "mood", "uuid"]

# Every row source has these, in this order, so any source can stand in for any other.
NARROW = {
    "id": "int4",
    "ts": "timestamptz",
    "d": "date",
    "x": "float8",
    "n": "numeric",
    "k": "int4",
    "s": "text",
    "f": "bool",
}


class WideColumn(NamedTuple):
    name: str
    declared: str
    type: str
    edges: bool = False


# A wide row has these too: an ordinary and an edgy column of each type, then typmods and domains.
WIDE = [
    *(WideColumn(f"a_{name}", name, name) for name in VALUES),
    *(WideColumn(f"edge_{name}", name, name, edges=True) for name in VALUES),
    WideColumn("price", "numeric(14,2)", "numeric"),
    WideColumn("cost", "numeric(12,2)", "numeric"),
    WideColumn("fee", "amount", "numeric"),
    WideColumn("code", "char(4)", "bpchar"),
    WideColumn("name", "varchar(12)", "varchar"),
    WideColumn("nick", "word", "varchar"),
    WideColumn("seen", "timestamptz(3)", "timestamptz"),
]


def literal(value: str | None) -> str:
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"
