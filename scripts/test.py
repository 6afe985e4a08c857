"""make test: pg_regress and the tests in t/, or those whose file name matches the argument."""

from __future__ import annotations

import re
import sys
import unittest
from collections import Counter

from scripts.cluster import Cluster
from scripts.installation import SOURCE, CommandError, exit_with, temporary_directory

# pg_regress prints the first form up to 15, and the second from 16.
REGRESS_PASSED = re.compile(r"^test .* \.\.\. ok|^ok \d", re.M)
REGRESS_FAILED = re.compile(r"^test .* \.\.\. FAILED|^not ok \d", re.M)


class CountingResult(unittest.TextTestResult):
    passed = 0

    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        self.passed += 1


class CountingRunner(unittest.TextTestRunner):
    def _makeResult(self) -> CountingResult:
        return CountingResult(self.stream, self.descriptions, self.verbosity)


def matching(directory: str, pattern: str, only: str) -> list[str]:
    return sorted(p.stem for p in (SOURCE / directory).glob(pattern) if re.search(only, p.stem))


def run_regress(only: str) -> Counter[str]:
    names = matching("sql", "*.sql", only)
    if not names:
        return Counter()
    output = temporary_directory()
    make = ["make", "-s", "installcheck", f"EXTRA_REGRESS_OPTS=--outputdir={output}"]
    if only:
        make.append(" ".join(["REGRESS=setup", *(name for name in names if name != "setup")]))

    with Cluster() as cluster:
        done = cluster.run(*make, cwd=SOURCE, check=False)
        print(done.stdout, done.stderr, sep="", flush=True)
        if (diffs := output / "regression.diffs").exists():
            print(diffs.read_text(errors="replace"), flush=True)
        broken = done.returncode != 0
        try:
            cluster.check_log()
        except CommandError as crash:
            print(crash, flush=True)
            broken = True
    return Counter(
        passed=len(REGRESS_PASSED.findall(done.stdout)),
        failed=max(len(REGRESS_FAILED.findall(done.stdout)), int(broken)),
    )


def run_python(only: str) -> Counter[str]:
    suite = unittest.TestSuite(
        unittest.defaultTestLoader.discover(str(SOURCE / "t"), f"{name}.py")
        for name in matching("t", "test_*.py", only)
    )
    result = CountingRunner(sys.stdout, verbosity=2).run(suite)
    assert isinstance(result, CountingResult)
    failed = len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses)
    return Counter(passed=result.passed, failed=failed, skipped=len(result.skipped))


def main() -> int:
    only = sys.argv[1] if len(sys.argv) > 1 else ""
    count = run_regress(only) + run_python(only)
    skipped = f", {count['skipped']} skipped" if count["skipped"] else ""
    print(f"\n{count['passed']} passed, {count['failed']} failed{skipped}")
    return 1 if count["failed"] or not count else 0


if __name__ == "__main__":
    exit_with(main)
