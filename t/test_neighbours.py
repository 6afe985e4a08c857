"""caseopt beside other extensions that hook the planner and the executor, loaded first or last."""

import features
import harness


class Neighbours(features.TestCase):
    def each_order(self, library, settings, extensions=()):
        """A connection, for each load order, in which every part of caseopt has just run."""
        self.require(*extensions)
        answers = self.stock_answers()
        for order in (f"caseopt,{library}", f"{library},caseopt"):
            cluster = self.cluster({"shared_preload_libraries": order, **settings})
            db = self.database(features.SETUP, extensions=extensions, cluster=cluster).connect()
            self.assertQueries(db, answers, rewritten=True)
            self.assertEqual(db.run(features.TYPED).columns[0].typmod, features.NUMERIC_12_2)
            yield order, db

    def test_pg_stat_statements(self):
        name = "pg_stat_statements"
        for order, db in self.each_order(name, {f"{name}.track_planning": "on"}, [name]):
            db.run("SELECT pg_stat_statements_reset()")
            for enabled in ("on", "off"):
                db.run(f"SET caseopt.enabled = {enabled}")
                for query in features.QUERIES.values():
                    db.run(query.sql)
            counted = db.rows(
                "SELECT plans, calls, rows, shared_blks_hit > 0 FROM pg_stat_statements"
                " WHERE query ~ 'AS n FROM item'"
            )
            # One entry for each query: its identifier does not depend on caseopt.
            self.assertEqual(counted, [("2", "2", "2", "t")] * len(features.QUERIES), order)

    def test_auto_explain(self):
        if not any(harness.installation().directory("pkglibdir").glob("auto_explain.*")):
            self.skipTest("auto_explain is not installed")
        options = {"min_duration": 0, "analyze": "on", "verbose": "on", "level": "notice"}
        settings = {f"auto_explain.log_{name}": value for name, value in options.items()}
        for order, db in self.each_order("auto_explain", settings):
            for form in ("text", "json", "xml", "yaml"):
                db.run(f"SET auto_explain.log_format = {form}")
                for name, query in features.QUERIES.items():
                    db.notices.clear()
                    db.run(query.sql)
                    (logged,) = db.notices
                    wanted = query.mark if form == "text" else r"Actual.Rows"
                    self.assertRegex(logged.message, wanted, (order, form, name))

    def test_hypopg(self):
        query = "SELECT * FROM item WHERE floor(price) = 30"
        for order, db in self.each_order("hypopg", {}, ["hypopg"]):
            with self.subTest(order):
                rows = db.rows(query)
                db.run("SELECT hypopg_create_index('CREATE INDEX ON item (price)')")
                self.assertRegex(db.plan(query), r"btree_item_price.*\n *Index Cond: .*price >=")
                self.assertEqual(db.rows(query), rows)

                # An index on the expression stays in use, even if it is only hypothetical.
                db.run("SELECT hypopg_reset()")
                db.run("SELECT hypopg_create_index('CREATE INDEX ON item (floor(price))')")
                self.assertRegex(db.plan(query), r"Index Cond: \(floor\(price\) =")


if __name__ == "__main__":
    harness.main()
