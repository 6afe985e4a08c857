"""make sqlsmith: its queries cause no crash, and no internal error that stock does not raise."""

from __future__ import annotations

import argparse
import random
import re

from scripts.installation import exit_with
from soak import compare
from soak.twins import SETTINGS, Twins

INTERNAL_ERROR = "XX000"
# An ordinary role cannot call the functions that write files or end connections.
ROLE = "visitor"
LOGGING = {
    "log_line_prefix": "%d %e ",
    "log_min_messages": "error",
    "log_min_error_statement": "error",
}
# The same log has the errors of the database that foreign tables read.
LOGGED_STATEMENT = re.compile(r"^caseopt (\w{5}) STATEMENT:  (.*(?:\n\t.*)*)", re.MULTILINE)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m soak.smith", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: any")
    parser.add_argument("--queries", type=int, default=100_000, help="default: 100000")
    options = parser.parse_args()

    with Twins({**SETTINGS, **LOGGING, "caseopt.case_min_rows": 0}) as twins:
        cluster = twins.cluster
        print(f"{cluster.installation.version}, seed {options.seed}\n", flush=True)
        with cluster.connect() as admin:
            admin.run(f"ALTER ROLE {ROLE} LOGIN")
        try:
            cluster.run(
                "sqlsmith",
                f"--target=user={ROLE}",
                f"--seed={options.seed}",
                f"--max-queries={options.queries}",
                "--exclude-catalog",
                database="caseopt",
            )
        finally:
            cluster.check_log()

        errors = LOGGED_STATEMENT.findall(cluster.log())
        internal = [sql for sqlstate, sql in errors if sqlstate == INTERNAL_ERROR]
        differences = 0
        for sql in internal:
            # The twin database lacks caseopt's views, which sqlsmith reads too.
            with cluster.connect("caseopt", ROLE, {**twins.limit, "caseopt.enabled": "off"}) as db:
                error = compare.run(db, sql, explain=False).error
            if not error or error.sqlstate != INTERNAL_ERROR:
                differences += 1
                print(f"-- An internal error, where stock gives {error or 'none'}\n{sql};\n")
    print(
        f"Seed {options.seed}: {options.queries} queries, {len(errors)} raised,"
        f" {len(internal)} internal errors, {differences} not in stock"
    )
    return 1 if differences else 0


if __name__ == "__main__":
    exit_with(main)
