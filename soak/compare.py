"""Runs a script on one connection, and judges the outcomes of two."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scripts.client import Connection, Result, SqlError

# Without ranges and workers both sides read the same rows in the same order. So a script that has
# this statement must also raise the same error.
EXACT = "SET LOCAL caseopt.enable_preimage = off"
# The rows of a statement that ends in this must also come in the same order.
IN_ORDER = "/* in order */"
PLANNED = ("SELECT", "TABLE", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", "DECLARE")
TIMEOUT = "57014"
# Without SCROLL this depends on the plan, and so on the statistics of the moment.
FORWARD_ONLY = "cursor can only scan forward"

Plan = dict[str, Any]


@dataclass
class Outcome:
    """What each statement gave, up to the first error."""

    results: list[Result] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)
    error: SqlError | None = None
    crash: str | None = None  # What the server's log says.

    @property
    def timed_out(self) -> bool:
        return self.error is not None and self.error.sqlstate == TIMEOUT


class Difference(NamedTuple):
    kind: str  # Shrinking keeps this the same.
    detail: str


def statements(script: str) -> list[str]:
    """Settings that follow each other count as one, which saves round trips."""
    found: list[str] = []
    for sql in script.split(";\n"):
        if found and found[-1].startswith("SET ") and sql.startswith("SET "):
            found[-1] += f"; {sql}"
        else:
            found.append(sql)
    return found


def run(db: Connection, script: str, explain: bool = True) -> Outcome:
    """Leaves nothing behind. Raises ConnectionError if the server goes down."""
    outcome = Outcome()
    db.notices.clear()
    try:
        db.run("BEGIN")
        for sql in statements(script):
            if explain and sql.startswith(PLANNED):
                plan = db.plan(sql, "VERBOSE, COSTS OFF, FORMAT JSON")
                outcome.plans.append(json.loads(plan)[0]["Plan"])
            outcome.results.append(_execute(db, sql))
    except SqlError as error:
        outcome.error = error
    outcome.warnings = {notice.message for notice in db.notices if notice.severity == "WARNING"}
    persist(db, "ROLLBACK; DEALLOCATE ALL")
    return outcome


def persist(db: Connection, sql: str) -> Result:
    """Runs a statement again for as long as a timeout or a cancel stops it."""
    while True:
        try:
            return db.run(sql)
        except SqlError as error:
            if error.sqlstate != TIMEOUT:
                raise


def _execute(db: Connection, sql: str) -> Result:
    """BIND and RESUME are no SQL: they start and read a portal of the extended protocol."""
    if sql.startswith("BIND "):
        db.bind("portal", sql.removeprefix("BIND "))
        return Result()
    if sql == "RESUME":
        return db.fetch("portal")
    result = db.run(sql)
    return Result() if sql.startswith("EXPLAIN") else result


def difference(script: str, stock: Outcome, ours: Outcome) -> Difference | None:
    if stock.crash is not None:
        return None
    if ours.crash is not None:
        return Difference("crash", ours.crash)
    for sql, expected, actual in zip(statements(script), stock.results, ours.results):
        if expected.data == actual.data and expected.tag == actual.tag:
            continue
        want, got = Counter(expected.rows), Counter(actual.rows)
        if want != got or expected.tag != actual.tag:
            lost, gained = list((want - got).elements()), list((got - want).elements())
            return Difference(
                "wrong rows",
                f"{sql[:60]}\nstock: {expected.tag}, with {len(lost)} of its own: {lost[:3]}"
                f"\ncaseopt: {actual.tag}, with {len(gained)} of its own: {gained[:3]}",
            )
        if sql.endswith(IN_ORDER) and expected.rows != actual.rows:
            pairs = [pair for pair in zip(expected.rows, actual.rows) if pair[0] != pair[1]]
            return Difference("wrong order", f"{sql[:60]}\nstock and caseopt: {pairs[0]}")

    if stock.timed_out or ours.timed_out:
        return None
    if ours.error and len(ours.results) < len(stock.results):
        return Difference(f"new error {ours.error.sqlstate}", str(ours.error))
    went_further = stock.error and stock.error.message == FORWARD_ONLY
    if EXACT in script and str(stock.error) != str(ours.error) and not went_further:
        return Difference("other error", f"stock: {stock.error}\ncaseopt: {ours.error}")
    if warnings := ours.warnings - stock.warnings:
        return Difference("new warning", "\n".join(sorted(warnings)))
    return None
