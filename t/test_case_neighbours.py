"""The CASE nodes and the lookup around another extension's custom scan."""

import harness

ARMS = " ".join(f"WHEN {n} THEN {n * n}" for n in range(40))


class WrappedScans(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.install("t/wrapping_scan")
        super().setUpClass()
        database = cls.database("""
            CREATE TABLE item AS SELECT id, id % 50 AS kind FROM generate_series(1, 5000) id;
            ANALYZE item;
        """)
        cls.db = database.connect()
        cls.stock = database.connect(settings={"caseopt.enabled": "off"})
        cls.unwrapped = database.connect()
        for db in (cls.db, cls.stock):
            db.run("LOAD 'wrapping_scan'")

    def test_nothing_below_it_changes(self):
        for mark, inner in {
            "CaseScan": "SELECT CASE WHEN kind < 3 THEN id END FROM item",
            "CaseAgg": "SELECT sum(CASE WHEN kind < 3 THEN id END) FROM item",
            "case_match": f"SELECT id FROM item WHERE CASE kind {ARMS} END = id",
        }.items():
            with self.subTest(mark):
                sql = f"SELECT * FROM ({inner} OFFSET 0) q"
                self.assertIn(mark, self.unwrapped.plan(sql))
                self.assertRegex(self.db.plan(sql), r"^Custom Scan \(Wrapping\)")
                self.assertEqual(self.db.plan(sql), self.stock.plan(sql))
                self.assertEqual(self.db.rows(sql), self.stock.rows(sql))

    def test_explain_says_why(self):
        details = self.db.rows(
            "SELECT detail FROM caseopt.explain("
            "'SELECT * FROM (SELECT coalesce(kind, 0) FROM item OFFSET 0) q')"
        )
        self.assertIn(("no CASE node: it is below another extension's plan node",), details)

    def test_its_rows_are_aggregated(self):
        sql = "SELECT sum(CASE WHEN kind < 3 THEN id END) FROM item WHERE id > 7"
        self.db.run("BEGIN; SET LOCAL caseopt.case_min_rows = 0")
        self.addCleanup(self.db.run, "ROLLBACK")
        self.assertRegex(self.db.plan(sql), r"\(CaseAgg\)\n.*\(Wrapping\)")
        self.assertEqual(self.db.rows(sql), self.stock.rows(sql))


if __name__ == "__main__":
    harness.main()
