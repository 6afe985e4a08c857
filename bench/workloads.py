"""The queries that make bench times. trips.sql and related.sql make their tables."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    about: str
    sql: str
    explicit: str = ""  # The same filter written as a range by hand.
    bare_scan: str = ""  # Reads the same columns, and does next to nothing with them.
    setup: str = ""  # Runs once in each connection.
    duckdb: bool = False  # DuckDB does the same work when given this text.
    jit: bool = True  # False where stock's JIT would compile for minutes.
    analysis_only: bool = False
    one_answer: bool = True  # False if the rows may depend on the plan: only their number counts.


def repeat(template: str, count: int, separator: str = " ") -> str:
    """{n} counts from 1, and {any} is an arbitrary number for each n."""
    return separator.join(template.format(n=n, any=n * 7919 % 1013) for n in range(1, count + 1))


def ranges() -> list[Workload]:
    def filtering(name: str, about: str, written: str, explicit: str, setup: str = "") -> Workload:
        query = "SELECT count(*), sum(tip_cents) FROM trip WHERE "
        return Workload(f"range-{name}", about, query + written, query + explicit, setup=setup)

    return [
        filtering("floor", "`floor(km) = 42`", "floor(km) = 42", "km >= 42 AND km < 43"),
        filtering(
            "date-trunc",
            "`date_trunc('day', ts)` on a 25-hour day",
            "date_trunc('day', started) = '2023-10-29'",
            "started >= '2023-10-29' AND started < '2023-10-30'",
            "SET TimeZone = 'Europe/Berlin'",
        ),
        filtering(
            "local-date",
            "`(ts AT TIME ZONE z)::date = d`",
            "(started AT TIME ZONE 'Asia/Kolkata')::date = '2024-05-17'",
            "started >= '2024-05-17 00:00+05:30' AND started < '2024-05-18 00:00+05:30'",
        ),
        filtering(
            "year-month",
            "`extract` of the year and of the month",
            "extract(year FROM started) = 2024 AND extract(month FROM started) = 2",
            "started >= '2024-02-01' AND started < '2024-03-01'",
        ),
        filtering(
            "case-label",
            "`CASE ... END = 'label'`",
            "CASE WHEN km < 1 THEN 'walk' WHEN km < 50 THEN 'town' ELSE 'far' END = 'walk'",
            "km < 1",
        ),
        Workload(
            "range-parameter",
            "`ts::date = $1` in a generic plan",
            "EXECUTE written('2024-05-17')",
            "EXECUTE explicit('2024-05-17')",
            setup="SET plan_cache_mode = force_generic_plan;"
            "PREPARE written(date) AS SELECT sum(tip_cents) FROM trip WHERE started::date = $1;"
            "PREPARE explicit(date) AS SELECT sum(tip_cents) FROM trip"
            " WHERE started >= $1 AND started < $1 + 1",
        ),
        Workload(
            "range-join",
            "join to four days on `ts::date`",
            "SELECT sum(tip_cents) FROM strike JOIN trip ON started::date = day",
            "SELECT sum(tip_cents) FROM strike JOIN trip ON started >= day AND started < day + 1",
        ),
        Workload(
            "range-partitions",
            "one of 25 monthly partitions",
            "SELECT sum(tip_cents) FROM receipt WHERE date_trunc('month', started) = '2024-02-01'",
            "SELECT sum(tip_cents) FROM receipt"
            " WHERE started >= '2024-02-01' AND started < '2024-03-01'",
        ),
    ]


FOUR_ARMS = (
    "CASE WHEN minutes < 15 THEN 0 WHEN minutes < 45 THEN tip_cents"
    " WHEN minutes < 90 THEN tip_cents + zone ELSE 500 END"
)
TWELVE_ARMS = "CASE {} END".format(
    repeat("WHEN minutes < 10 * {n} AND zone > {any} / 2 THEN tip_cents * {n} + city", 12)
)
LABELS = "CASE {} ELSE 'far' END".format(repeat("WHEN km < 70 * {n} THEN 'ring {n}'", 6))


def scans(rows: int) -> list[Workload]:
    # OFFSET has the server compute every row and send only the last ones.
    return [
        Workload(f"scan-{name}", about, f"SELECT {case} FROM trip OFFSET {max(rows - 100, 0)}")
        for name, about, case in [
            ("4-arms", "four integer arms", FOUR_ARMS),
            ("12-arms", "twelve arms with AND and arithmetic", TWELVE_ARMS),
            ("labels", "seven text labels from a float", LABELS),
        ]
    ]


TRIP_COLUMN = r"\b(started|km|paid|city|weekday|driver|zone|minutes|tip_cents|fare|tariff)\b"


def aggregating(name: str, about: str, sql: str) -> Workload:
    columns = sorted(set(re.findall(TRIP_COLUMN, sql)))
    bare_scan = f"SELECT {', '.join(f'count({column})' for column in columns)} FROM trip"
    return Workload(f"agg-{name}", about, sql, bare_scan=bare_scan, duckdb=True)


def plain_aggregates() -> list[Workload]:
    return [
        aggregating(name, about, sql)
        for name, about, sql in [
            ("totals", "a sum and a maximum", "SELECT sum(minutes), max(tip_cents) FROM trip"),
            (
                "by-text",
                "a count and a numeric sum for 80 texts",
                "SELECT tariff, count(*), sum(fare) FROM trip GROUP BY tariff",
            ),
            (
                "by-month",
                "`extract` of the year and month, filtered",
                "SELECT extract(year FROM paid)::bigint, extract(month FROM paid)::bigint,"
                " sum(tip_cents) FROM trip WHERE city IN (1, 2, 3, 5, 8, 13, 21) GROUP BY 1, 2",
            ),
            (
                "by-local-day",
                "`(ts AT TIME ZONE z)::date` as the key",
                "SELECT (started AT TIME ZONE 'Europe/Berlin')::date, sum(fare) FROM trip"
                " GROUP BY 1",
            ),
            (
                "by-substring",
                "`substr` as the key",
                "SELECT substr(tariff, 6, 1), min(minutes), max(minutes) FROM trip GROUP BY 1",
            ),
            (
                "distinct",
                "`count(DISTINCT x)` for 40 groups",
                "SELECT city, count(DISTINCT zone) FROM trip GROUP BY city",
            ),
        ]
    ]


def conditional_aggregates() -> list[Workload]:
    def by_city(column: str) -> str:
        return f"SELECT city, {repeat(column, 7, ', ')} FROM trip GROUP BY city"

    return [
        aggregating(name, about, sql)
        for name, about, sql in [
            ("4-arms", "sum of four arms", f"SELECT sum({FOUR_ARMS}) FROM trip"),
            ("12-arms", "sum of twelve arms", f"SELECT sum({TWELVE_ARMS}) FROM trip"),
            ("labels", "GROUP BY a CASE", f"SELECT {LABELS}, count(*) FROM trip GROUP BY 1"),
            (
                "pivot-integer",
                "seven integer sums for 40 groups",
                by_city("sum(CASE WHEN weekday = {n} THEN tip_cents ELSE 0 END)"),
            ),
            (
                "pivot-numeric",
                "seven numeric sums for 40 groups",
                by_city("sum(CASE WHEN weekday = {n} THEN fare ELSE 0 END)"),
            ),
            (
                "filter",
                "seven counts with FILTER for 40 groups",
                by_city("count(*) FILTER (WHERE weekday = {n} AND minutes > 20)"),
            ),
            (
                "join",
                "LIKE and numeric arithmetic above a join",
                "SELECT sum(CASE WHEN vehicle LIKE 'electric%' THEN fare * (1 - commission) END),"
                " sum(fare) FROM trip JOIN driver d ON d.id = driver",
            ),
            (
                "star",
                "a star of three dimensions, with 32 groups",
                "SELECT district, quarter, sum(fare), count(*) FILTER (WHERE rating > 50) FROM trip"
                " JOIN calendar ON day = paid JOIN driver d ON d.id = driver"
                " LEFT JOIN zone z ON z.id = trip.zone WHERE year = 2024 GROUP BY 1, 2",
            ),
        ]
    ]


def lookups() -> list[Workload]:
    texts = repeat("WHEN tariff = 'plan-{n}' THEN {any}", 80)
    return [
        Workload(f"lookup-{name}", about, f"SELECT sum(CASE {arms} END) FROM trip", duckdb=True)
        for name, about, arms in [
            ("120-integers", "120 integer keys", "minutes " + repeat("WHEN {n} THEN {any}", 120)),
            ("80-texts", "80 text keys, searched form", texts),
        ]
    ]


def no_gain() -> list[Workload]:
    return [
        Workload(f"neutral-{name}", about, sql)
        for name, about, sql in [
            ("point", "one row by its key", "SELECT vehicle FROM driver WHERE id = 4711"),
            (
                "point-case",
                "one row with a CASE",
                "SELECT CASE WHEN rating > 50 THEN commission END FROM driver WHERE id = 4711",
            ),
            ("limit", "a CASE under LIMIT 10", f"SELECT {FOUR_ARMS} FROM trip LIMIT 10"),
            (
                "no-kernel",
                "a regular expression as the condition",
                "SELECT sum(CASE WHEN tariff ~ '7$' THEN 1 ELSE 0 END) FROM trip",
            ),
            (
                "many-groups",
                "nearly a group for each row",
                "SELECT count(*), max(tips) FROM (SELECT sum(CASE WHEN weekday > 5 THEN tip_cents"
                " END) AS tips FROM trip WHERE city <= 10 GROUP BY driver, zone) groups",
            ),
        ]
    ]


def growing_with_rows(rows: int) -> list[Workload]:
    aggregates = [*plain_aggregates(), *conditional_aggregates()]
    return [*ranges(), *scans(rows), *aggregates, *lookups(), *no_gain()]


def growing_with_text() -> list[Workload]:
    """Large queries on small tables, which run once whatever the number of trips."""

    def nested(depth: int) -> Workload:
        case = "CASE WHEN city = 1 THEN fare ELSE " * depth + "fare" + " END" * depth
        about = f"analysis of a CASE nested {depth:,} deep"
        sql = f"SELECT {case} FROM trip"
        return Workload(f"depth-{depth}", about, sql, jit=False, analysis_only=True)

    def bulk_update(count: int) -> Workload:
        sql = (
            "WITH changed AS (UPDATE driver SET rating ="
            f" CASE {repeat('WHEN id = {n} THEN {any}', count)} END"
            f" WHERE id IN ({repeat('{n}', count, ', ')}) RETURNING id, rating)"
            " SELECT count(*), sum(id * rating) FROM changed"
        )
        about = f"UPDATE of {count:,} rows, with an arm for each"
        return Workload(f"bulk-update-{count}", about, sql, jit=False)

    def arms(count: int) -> Workload:
        case = f"CASE id * {count // 1000} {repeat('WHEN {n} THEN {any}', count)} END"
        sql = f"SELECT sum({case}) FROM driver WHERE id <= 1000"
        return Workload(f"arms-{count}", f"{count:,} arms on 1,000 rows", sql, jit=False)

    def in_list(count: int) -> Workload:
        sql = f"SELECT count(*) FROM driver WHERE id / 10 IN ({repeat('{n}0', count, ', ')})"
        return Workload(f"in-list-{count}", f"`id / 10 IN` {count:,} values", sql, jit=False)

    return [
        *map(nested, [20, 200, 1000]),
        *map(bulk_update, [1000, 10_000]),
        *map(arms, [10_000, 100_000]),
        *map(in_list, [10_000, 100_000]),
        Workload(
            "partitions-pruned",
            "one year out of 1,000 partitions",
            "SELECT sum(level) FROM reading WHERE extract(year FROM day) = 2010",
            jit=False,
        ),
        Workload(
            "partitions-all",
            "a CASE over all 1,000 partitions",
            "SELECT sum(CASE WHEN level < 50 THEN level ELSE 0 END) FROM reading",
            jit=False,
        ),
    ]
