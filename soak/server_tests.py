"""make server-tests: PostgreSQL's regression and isolation suites, with and without caseopt.

The two outputs are compared with each other and not with the expected files, so the source need
not be that of the server's own minor release.
"""

from __future__ import annotations

import argparse
import difflib
import re
import shutil
from pathlib import Path

from scripts.cluster import Cluster
from scripts.installation import exit_with, installation, temporary_directory

CASEOPT = {"shared_preload_libraries": "caseopt", "caseopt.case_min_rows": 0}
# A folder of src/test, its driver and its schedule.
SUITES = {
    "regress": ("pg_regress", "parallel_schedule"),
    "isolation": ("pg_isolation_regress", "isolation_schedule"),
}
# A result as psql and isolationtester print it.
TABLE = re.compile(r"^(?!--)(.*[^;\n])\n-[-+]{2,}\n((?:.+\n)*?)\(\d+ rows?\)$", re.MULTILINE)


def install_test_functions(source: Path) -> None:
    module = temporary_directory()
    shutil.copy(source / "regress" / "regress.c", module)
    pgxs = installation().directory("pgxs")
    (module / "Makefile").write_text(f"MODULES = regress\nPGXS = {pgxs}\ninclude $(PGXS)\n")
    installation().install(module)


def run_suite(source: Path, suite: str, with_caseopt: bool) -> dict[str, list[str]]:
    """Returns the output of each test."""
    driver, schedule = SUITES[suite]
    server = installation()
    with Cluster(CASEOPT if with_caseopt else {}) as cluster:
        cluster.run("cp", "-R", source / suite, "tests", as_owner=True)
        cluster.run("mkdir", "-p", "testtablespace", as_owner=True)
        done = cluster.run(
            server.directory("pgxs").parent.parent / "test" / suite / driver,
            f"--bindir={server.bindir}",
            f"--dlpath={server.directory('pkglibdir')}",
            "--inputdir=tests",
            f"--schedule=tests/{schedule}",
            *(["--load-extension=caseopt"] if with_caseopt else []),
            as_owner=True,
            check=False,
        )
        cluster.check_log()
        if done.returncode > 1:  # 1 is for output other than expected.
            done.check_returncode()
        return {
            path.stem: comparable(path.read_text(errors="replace"), cluster.directory)
            for path in cluster.directory.glob("results/*.out")
        }


def comparable(output: str, directory: Path) -> list[str]:
    """Without plans, the order of rows and the cluster's path."""

    def table(match: re.Match[str]) -> str:
        heading, rows = match.groups()
        if re.search("QUERY PLAN|explain", heading):
            return "(a plan)"
        return "\n".join([heading, *sorted(rows.splitlines())])

    return TABLE.sub(table, output.replace(str(directory), "")).splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m soak.server_tests", description=__doc__)
    parser.add_argument("source", type=Path, help="PostgreSQL's source, of the server's major")
    source = parser.parse_args().source.absolute() / "src" / "test"

    install_test_functions(source)
    print(installation().version, flush=True)
    for suite in SUITES:
        stock, ours = (run_suite(source, suite, with_caseopt) for with_caseopt in (False, True))
        different = sorted(test for test in stock if stock[test] != ours[test])
        for test in different:
            names = f"{test}, stock", f"{test}, caseopt"
            print(*difflib.unified_diff(stock[test], ours[test], *names, lineterm=""), sep="\n")
        print(f"{suite}: {len(stock)} tests, {len(different)} differ", *different, flush=True)
    return 0


if __name__ == "__main__":
    exit_with(main)
