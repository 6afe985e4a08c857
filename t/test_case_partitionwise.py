"""CaseAgg where each partition is aggregated apart."""

import harness

SETUP = """
    CREATE TABLE entry (id int, amount numeric) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF entry FOR VALUES FROM (0) TO (3000);
    CREATE TABLE high PARTITION OF entry FOR VALUES FROM (3000) TO (6000);
    INSERT INTO entry SELECT i, round(i % 40, i / 3000) FROM generate_series(0, 5999) i;
    ANALYZE entry;
"""


class Partitionwise(harness.TestCase):
    def test_the_same_one_of_equal_keys_is_shown(self):
        db = self.database(SETUP).connect(settings={"enable_partitionwise_aggregate": "on"})
        db.run("BEGIN; SET caseopt.case_min_rows = 0")
        query = "SELECT {}, count(*) FILTER (WHERE id > 5) FROM entry GROUP BY 1 ORDER BY 1"
        for key, batched in {"amount": False, "amount::int": True}.items():
            with self.subTest(key):
                plan = db.plan(query.format(key))
                self.assertEqual("CaseAgg" in plan, batched, plan)
                self.rows_as_in_stock(db, query.format(key))


if __name__ == "__main__":
    harness.main()
