"""The pages and reports of a taxi company, in the style of the tools that would write them.

They are meant as a whole, so they include the queries that caseopt can do nothing for.
"""

from __future__ import annotations

from bench.workloads import Workload

LOCAL = "(started AT TIME ZONE 'Europe/Berlin')"
YEAR = "CAST(trunc(extract(year FROM started)) AS integer)"
MONTH = "CAST(trunc(extract(month FROM started)) AS integer)"

PAGES = {
    "driver": "SELECT id, vehicle, rating FROM driver WHERE id = 815 LIMIT 21",
    "drivers": "SELECT id, vehicle FROM driver WHERE rating > 90 ORDER BY id LIMIT 50 OFFSET 100",
    "driver-count": "SELECT count(*) FROM driver WHERE upper(vehicle) LIKE upper('%van%')",
    "zones": "SELECT id, district FROM zone WHERE id IN (3, 14, 159, 265) ORDER BY district, id",
    "latest": "SELECT id, started, fare FROM trip ORDER BY started DESC LIMIT 25",
    "latest-with-driver": (
        "SELECT t.id, vehicle FROM trip t JOIN driver d ON d.id = driver"
        " WHERE started >= '2024-12-30' ORDER BY started DESC LIMIT 25"
    ),
    "day": f"SELECT id, fare FROM trip WHERE {LOCAL}::date = '2024-06-14' ORDER BY id LIMIT 100",
    "day-count": f"SELECT count(*) FROM trip WHERE {LOCAL}::date = '2024-06-14'",
    "days-first": "SELECT id, fare FROM trip ORDER BY started::date DESC, id LIMIT 25",
    "archive-years": f"SELECT DISTINCT date_trunc('year', {LOCAL}) FROM trip ORDER BY 1",
    "of-driver": "SELECT id, started, fare FROM trip WHERE driver = 815 ORDER BY id",
    "search": "SELECT id FROM trip WHERE tariff ILIKE '%n-77' AND zone = 12 ORDER BY id",
    "export": "SELECT * FROM trip WHERE started >= '2024-06-14' AND started < '2024-06-15'",
    "rate": "UPDATE driver SET rating = 99 WHERE id = 815 RETURNING id",
}
REPORTS = {
    "slider": "SELECT min(started::date), max(started::date) FROM trip",
    "tariffs": "SELECT tariff FROM trip GROUP BY 1 ORDER BY 1",
    "revenue": "SELECT date_trunc('month', started), sum(fare) FROM trip GROUP BY 1 ORDER BY 1",
    "month": f"SELECT city, sum(fare) FROM trip WHERE {YEAR} * 100 + {MONTH} = 202403 GROUP BY 1",
    "seasons": f"SELECT {YEAR}, count(*) FROM trip WHERE {MONTH} IN (6, 7, 8) GROUP BY 1",
    "receipts": (
        "SELECT started::date, sum(tip_cents) FROM receipt"
        " WHERE to_char(started, 'YYYY-MM') = '2024-02' GROUP BY 1"
    ),
    "histogram": "SELECT floor(km / 25) * 25, count(*) FROM trip GROUP BY 1 ORDER BY 1",
    "weekend": (
        "SELECT city, avg(CASE WHEN weekday > 5 THEN fare END),"
        " avg(CASE WHEN weekday <= 5 THEN fare END) FROM trip GROUP BY 1"
    ),
    "active-drivers": (
        "SELECT date_trunc('week', started), count(DISTINCT driver) FROM trip"
        " WHERE started >= '2024-10-01' GROUP BY 1"
    ),
    "top-drivers": "SELECT driver, sum(fare) FROM trip GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
    "districts": (
        "SELECT district, vehicle, sum(fare * commission) FROM trip"
        " JOIN driver d ON d.id = driver JOIN zone z ON z.id = trip.zone GROUP BY 1, 2"
    ),
    "subtotals": "SELECT city, weekday, sum(minutes) FROM trip GROUP BY ROLLUP (1, 2)",
    "median": (
        "SELECT city, percentile_disc(0.5) WITHIN GROUP (ORDER BY minutes) FROM trip"
        " WHERE started >= '2024-10-01' GROUP BY 1"
    ),
    "running-total": (
        "SELECT id, sum(fare) OVER (PARTITION BY city ORDER BY id) FROM trip"
        " WHERE started >= '2024-12-25'"
    ),
}


def queries() -> list[Workload]:
    return [
        Workload(f"application-{name}", kind, sql)
        for kind, group in [("a page", PAGES), ("a report", REPORTS)]
        for name, sql in group.items()
    ]
