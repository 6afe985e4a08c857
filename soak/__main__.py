"""make soak: compares generated queries with stock PostgreSQL, for as long as asked."""

from __future__ import annotations

import argparse
import itertools
import math
import random
import signal
import subprocess
import time

from scripts.installation import exit_with
from soak.search import Search
from soak.twins import Twins


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: any")
    parser.add_argument("--queries", type=int, help="stop after so many")
    parser.add_argument("--minutes", type=float, help="stop after so long; 5 without --queries")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="print and run just these")
    parser.add_argument("--psql", action="store_true", help="only open psql on the two databases")
    parser.add_argument("--timeout", default="100ms", help="for a statement; default: 100ms")
    options = parser.parse_args()
    minutes = options.minutes or (math.inf if options.queries or options.only else 5)

    with Twins(timeout="5s" if options.only else options.timeout) as twins:
        if options.psql:
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for psql.
            return subprocess.call("psql", env=twins.cluster.environment("caseopt"))
        print(f"{twins.cluster.installation.version}, seed {options.seed}\n", flush=True)
        search = Search(twins, options.seed)
        deadline = time.monotonic() + 60 * minutes
        try:
            for number in options.only or itertools.islice(itertools.count(), options.queries):
                if options.only:
                    print(f"-- Query {number}, as generated:\n{search.script(number).sql};\n")
                if finding := search.check(number):
                    print(finding, flush=True)
                if time.monotonic() > deadline:
                    break
        finally:
            print(search.summary())
    return 1 if search.tally["differences"] else 0


if __name__ == "__main__":
    exit_with(main)
