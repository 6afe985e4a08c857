"""A database made with 1.0 works under this library, before and after ALTER EXTENSION UPDATE."""

import features
import harness

# The view is written as 1.0 stored it.
MADE_WITH_1_0 = f"""
    DROP EXTENSION caseopt;
    CREATE EXTENSION caseopt VERSION '1.0';
    {features.SETUP}
    CREATE VIEW offer AS
    SELECT (CASE WHEN kind > 1 THEN price END)::numeric(12,2) AS shown, count(*)
    FROM item GROUP BY CASE WHEN kind > 1 THEN price END;
    CREATE FUNCTION tenth(int) RETURNS int IMMUTABLE STRICT LANGUAGE plpgsql
        AS 'BEGIN RETURN $1 / 10; END';
    SELECT caseopt.register_monotonic('tenth(int)');
"""
OFFER = "SELECT CASE WHEN kind > 1 THEN price END AS shown, count(*) FROM item GROUP BY {}"
UPDATE = "ALTER EXTENSION caseopt UPDATE;"
STATUS = "SELECT version, hint FROM caseopt.status()"


class Update(features.TestCase):
    def assert_works(self, db, answers):
        self.assertQueries(db, answers, rewritten=True)
        self.assertIn("Index Cond", db.plan("SELECT * FROM item WHERE tenth(id) = 7"))
        for key in ("ROLLUP (1)", "1"):
            db.run(f"CREATE OR REPLACE VIEW offer AS {OFFER.format(key)}")
            offer = db.run("TABLE offer")
            self.assertEqual(offer.columns[0].typmod, features.NUMERIC_12_2)
            self.assertCountEqual(offer.rows, db.rows(OFFER.format(key)))

    def test_before_and_after(self):
        answers = self.stock_answers()
        database = self.database(MADE_WITH_1_0)
        db = database.connect()
        self.assertEqual(db.rows(STATUS), [("1.0", UPDATE)])
        self.assert_works(db, answers)
        for name, query in features.QUERIES.items():
            db.prepare(name, query.sql)
            db.execute(name)

        database.connect().run(UPDATE)

        self.assertEqual(db.rows(STATUS), [("1.1", None)])
        for name, answer in answers.items():
            self.assertEqual(db.execute(name).rows, [(answer,)])
        self.assert_works(db, answers)
        self.assert_works(database.connect(), answers)

    def test_cached_plans_are_made_again(self):
        database = self.database(MADE_WITH_1_0)
        db = database.connect(settings={"caseopt.log_rewrites": "on", "client_min_messages": "log"})
        db.prepare("cached", features.QUERIES["range"].sql)
        db.execute("cached")
        db.notices.clear()
        db.execute("cached")
        self.assertEqual(db.notices, [])

        database.connect().run(UPDATE)
        db.execute("cached")
        self.assertIn("predicate rewritten", db.notices[0].message)


if __name__ == "__main__":
    harness.main()
