"""Shapes in which a range or a node could do harm. A speed-up below 1 here is a fault."""

from __future__ import annotations

from bench.workloads import FOUR_ARMS, Workload, repeat

GENERIC = "SET plan_cache_mode = force_generic_plan;"


def plans() -> list[Workload]:
    return [
        Workload(f"harm-{name}", about, sql, setup=setup)
        for name, about, sql, setup in [
            (
                "limit",
                "a late year, in the order of an index",
                "SELECT km FROM trip WHERE extract(year FROM started) = 2024 AND zone = 7"
                " AND city = 3 ORDER BY km LIMIT 5",
                "",
            ),
            (
                "wide-join",
                "a join on a range of two years",
                "SELECT count(fare) FROM strike JOIN trip ON paid = day"
                " AND started::date BETWEEN day - 700 AND day + 700",
                "",
            ),
            (
                "wide-parameters",
                "`BETWEEN $1 AND $2` around every row",
                "EXECUTE q(0, 500)",
                f"{GENERIC} PREPARE q(float8, float8) AS"
                " SELECT count(fare) FROM trip WHERE floor(km) BETWEEN $1 AND $2",
            ),
            (
                "array-parameter",
                "the least and greatest value in an array",
                "EXECUTE q('{0,499}')",
                f"{GENERIC} PREPARE q(float8[]) AS"
                " SELECT count(fare) FROM trip WHERE floor(km) = ANY ($1)",
            ),
            (
                "selective-filter",
                "a CASE on the few rows that pass",
                f"SELECT sum({FOUR_ARMS}), max(tariff) FROM trip WHERE driver = 7",
                "",
            ),
            (
                "more-groups",
                "far more groups than estimated",
                f"SELECT count(*), max(tips) FROM (SELECT sum({FOUR_ARMS}) AS tips FROM trip"
                " GROUP BY CASE WHEN city > 0 THEN id END) groups",
                "",
            ),
        ]
    ]


def planning() -> list[Workload]:
    """Each returns few rows or none, so that its time is that of planning and starting."""

    def rank(column: str) -> str:
        return f"CASE {column} {repeat('WHEN {n} THEN {any}', 1000)} END"

    chain = repeat("JOIN receipt r{n} ON r{n}.started::date = r.started::date", 5)
    years = repeat("2 * {n} + 1900", 100, ", ")
    return [
        Workload(f"harm-{name}", about, sql, jit=False)
        for name, about, sql in [
            (
                "case-filter",
                "two CASEs of 1,000 arms in a filter",
                f"SELECT id FROM driver WHERE id < 9 AND {rank('id')} > {rank('rating')}",
            ),
            ("join-chain", "six tables joined on a day", f"SELECT FROM receipt r {chain} LIMIT 0"),
            (
                "list-partitions",
                "`NOT IN` 100 values over 1,000 partitions",
                f"SELECT FROM reading WHERE extract(year FROM day) NOT IN ({years}) LIMIT 0",
            ),
            (
                "rescans",
                "a conditional sum for each outer row",
                "SELECT sum((SELECT sum(CASE WHEN day > '2023-06-01' THEN day - date '2023-01-01'"
                " + rating END) FROM strike)) FROM driver",
            ),
        ]
    ]
