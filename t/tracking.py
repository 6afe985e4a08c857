"""What the tests of caseopt.track, caseopt.observe and caseopt.advice share."""

import json
from typing import ClassVar

import features

TRACK = {"caseopt.track": "on"}
OBSERVE = {"caseopt.observe": "on"}
RANGE = features.QUERIES["range"]
POINT = "SELECT kind FROM item WHERE id = 7"


def query_id(db, sql):
    return json.loads(db.plan(sql, "VERBOSE, FORMAT JSON"))[0]["Query Identifier"]


def recorded(db, sql, columns="stock_calls, caseopt_calls"):
    """This role's row of caseopt.statements for a query, or None."""
    rows = db.rows(
        f"SELECT {columns} FROM caseopt.statements WHERE queryid = {query_id(db, sql)}"
        " AND userid = current_user::regrole"
        " AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
    return rows[0] if rows else None


class TestCase(features.TestCase):
    settings: ClassVar[dict] = {"shared_preload_libraries": "caseopt"}

    def reconfigure(self, db, name, value):
        """Changes a setting for the whole server, and waits until `db` has it."""
        db.run(f"ALTER SYSTEM SET {name} = {value}")
        db.run("SELECT pg_reload_conf()")
        self.wait_until(db, f"SELECT current_setting('{name}') = '{value}'")
