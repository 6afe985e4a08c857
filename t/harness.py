"""What the tests in this directory share.  A test file looks like this, and runs on its own:

    import harness

    class Example(harness.TestCase):
        def test_answer(self):
            db = self.database().connect()
            self.assertEqual(db.value("SELECT 6 * 7"), "42")

    if __name__ == "__main__":
        harness.main()

Each class gets a cluster of its own.  Whatever it makes goes away after its last test.
"""

from __future__ import annotations

import contextlib
import itertools
import sys
import time
import unittest
from pathlib import Path
from typing import ClassVar
from unittest import main

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from scripts.client import Column, Connection, Result, SqlError
from scripts.cluster import Cluster
from scripts.installation import SOURCE, CommandError, installation, temporary_directory

__all__ = [
    "SOURCE",
    "Cluster",
    "Column",
    "CommandError",
    "Connection",
    "Database",
    "Result",
    "SqlError",
    "TestCase",
    "installation",
    "main",
    "temporary_directory",
]

_numbers = itertools.count(1)


class Database:
    def __init__(self, test_class, cluster, name):
        self.cluster = cluster
        self.name = name
        self._test_class = test_class

    def connect(self, user="postgres", settings=None) -> Connection:
        """`settings` are in force from the start of the connection, as with PGOPTIONS."""
        connection = self.cluster.connect(self.name, user, settings)
        self._test_class.addClassCleanup(connection.close)
        return connection

    def run(self, *command, **options):
        """Runs a client program such as pg_dump; takes `input=` and `check=False`."""
        return self.cluster.run(*command, database=self.name, **options)

    def on(self, cluster) -> Database:
        """The database of this name in a standby or an upgraded cluster."""
        return Database(self._test_class, cluster, self.name)


class TestCase(unittest.TestCase):
    settings: ClassVar[dict] = {}  # For the postgresql.conf of `server`.
    needs: ClassVar[list] = []  # Extensions without which the class is skipped.
    server: Cluster
    major: int
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.require(*cls.needs)
        cls.major = installation().major
        cls.server = cls.cluster(cls.settings)

    @staticmethod
    def require(*extensions):
        for name in extensions:
            if not installation().has_extension(name):
                raise unittest.SkipTest(f"{name} is not installed")

    @classmethod
    def cluster(cls, settings=None, primary=None, start=True) -> Cluster:
        """One more cluster, or a hot standby of `primary`. A crash in it fails the class."""
        cluster = Cluster(settings, primary)
        cls.addClassCleanup(cluster.remove)
        cls.addClassCleanup(cluster.check_log)
        if start:
            cluster.start()
        return cluster

    @classmethod
    def database(cls, setup="", *, caseopt=True, extensions=(), cluster=None) -> Database:
        """A new database with `extensions`, then caseopt created and preloaded, then `setup` run."""
        cls.require(*extensions)
        database = Database(cls, cluster or cls.server, f"test_{next(_numbers)}")
        with database.cluster.connect() as admin:
            admin.run(f"CREATE DATABASE {database.name}")
            if caseopt:
                admin.run(f"ALTER DATABASE {database.name} SET session_preload_libraries = caseopt")
        with database.connect() as db:
            for name in [*extensions, *(["caseopt"] if caseopt else [])]:
                db.run(f"CREATE EXTENSION {name}")
            db.run(setup)
        return database

    @staticmethod
    def install(module, *variables):
        """Builds and installs the PGXS module in a directory given from the top of the checkout."""
        return installation().install(SOURCE / module, *variables)

    @contextlib.contextmanager
    def assertSqlstate(self, sqlstate):
        """Like assertRaises, whose context it yields."""
        with self.assertRaises(SqlError) as caught:
            yield caught
        self.assertEqual(caught.exception.sqlstate, sqlstate, caught.exception)

    def require_collation(self, db, name):
        if not db.rows(f"SELECT FROM pg_collation WHERE collname = '{name}'"):
            self.skipTest(f"the server has no collation {name}")

    def rows_as_in_stock(self, db, action):
        """The sorted rows of some statements, or of a function, once they have proved to be stock's.

        `db` must be in a transaction. Whatever the action changes is rolled back.
        """
        results = []
        for enabled in ("off", "on"):
            db.run(f"SAVEPOINT s; SET caseopt.enabled = {enabled}")
            results.append(sorted(action() if callable(action) else db.rows(action), key=repr))
            db.run("ROLLBACK TO s")
        self.assertEqual(results[1], results[0])
        return results[0]

    def wait_until(self, db, condition, seconds=60):
        """Polls a query until it returns true."""
        deadline = time.monotonic() + seconds
        while db.rows(condition) != [("t",)]:
            self.assertLess(time.monotonic(), deadline, f"never true: {condition}")
            time.sleep(0.01)
