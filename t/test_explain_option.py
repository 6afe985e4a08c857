"""EXPLAIN (CASEOPT), which PostgreSQL 18 has."""

import json
import unittest
from xml.etree import ElementTree

import harness

QUERY = "SELECT * FROM t WHERE floor(x) = 3 AND abs(x) = random()"


class ExplainOption(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        if harness.installation().major < 18:
            raise unittest.SkipTest("extensions can add EXPLAIN options from PostgreSQL 18")
        super().setUpClass()
        cls.db = cls.database("CREATE TABLE t (x float8)").connect()

    def decisions(self, statement, options=""):
        plan = json.loads(self.db.plan(statement, f"CASEOPT, FORMAT JSON {options}"))
        return [tuple(decision.values()) for decision in plan[0]["Caseopt"]]

    def test_same_as_the_function(self):
        rows = self.db.rows(f"SELECT * FROM caseopt.explain('{QUERY}')")
        expected = [(kind, text, applied == "t", detail) for kind, text, applied, detail in rows]
        self.assertEqual(len(expected), 2)
        self.assertEqual(self.decisions(QUERY), expected)
        self.assertEqual(self.decisions(QUERY, ", ANALYZE"), expected)

    def test_every_format(self):
        self.assertRegex(
            self.db.plan(QUERY, "CASEOPT"),
            r"Caseopt predicate rewritten: \(floor.*\n  Detail: replaced by",
        )
        self.assertIn('- Kind: "predicate"', self.db.plan(QUERY, "CASEOPT, FORMAT YAML"))
        tree = ElementTree.fromstring(self.db.plan(QUERY, "CASEOPT, FORMAT XML"))
        self.assertEqual(len(tree.findall(".//{*}Caseopt/{*}Decision")), 2)

    def test_cached_plan(self):
        self.db.run(f"PREPARE q AS {QUERY}; EXECUTE q")
        self.assertEqual(self.decisions("EXECUTE q"), self.decisions(QUERY))

    def test_off(self):
        self.assertNotIn("Caseopt", self.db.plan(QUERY, "CASEOPT false"))

    def test_after_an_error(self):
        with self.assertSqlstate("22012"):
            self.db.plan("SELECT 1 / 0", "CASEOPT")
        self.assertEqual(len(self.decisions(QUERY)), 2)


if __name__ == "__main__":
    harness.main()
