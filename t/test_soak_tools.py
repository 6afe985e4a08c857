"""The generator's own parts: its notation, its shrinker, and that it finds what is planted."""

import os
import signal
import threading
import time
import unittest
from pathlib import Path

import harness
from soak.compare import EXACT, difference
from soak.grammar import Grammar
from soak.rules import GRAMMAR
from soak.search import Search
from soak.server_tests import comparable
from soak.shrink import shrink
from soak.template import Choice, Hole, parse
from soak.twins import Twins


def grammar_of(**kinds):
    grammar = Grammar()
    for kind, templates in kinds.items():
        for template in templates:
            grammar.add(kind, template, nests=kind if f"<{kind}>" in template else "")
    return grammar


def trees(grammar, kind, count=200, traits=()):
    return [grammar.grow(kind, str(seed), traits) for seed in range(count)]


def texts(grammar, kind, traits=()):
    return {tree.sql for tree in trees(grammar, kind, traits=traits)}


def holes(template):
    for piece in template:
        if isinstance(piece, Hole):
            yield piece.kind
        elif isinstance(piece, Choice):
            for alternative in piece.alternatives:
                yield from holes(alternative)


class Notation(unittest.TestCase):
    def test_choices_nest_and_repeat(self):
        grammar = grammar_of(a=["{x|y{1|2}}{.}*2"])
        self.assertEqual(texts(grammar, "a"), {"x..", "y1..", "y2.."})

    def test_sql_is_left_alone(self):
        sql = "a < b AND c <> d || '{1,NULL}' AND e > f"
        self.assertEqual(texts(grammar_of(a=[sql]), "a"), {sql})

    def test_unclosed_brace(self):
        self.assertRaisesRegex(ValueError, "never closed", parse, "{a|b")

    def test_label_gives_the_same_text(self):
        grammar = grammar_of(a=["<b#one><b#one>"], b=["x", "y"])
        self.assertEqual(texts(grammar, "a"), {"xx", "yy"})

    def test_rows_and_traits_choose_the_rules(self):
        grammar = grammar_of(one=["@a <c a>"], two=["@a @W <c W a +rare>"], c=["@t", "outer @o"])
        grammar.add("c", "wide", needs="wide rare")
        self.assertEqual(texts(grammar, "one"), {"a1 a1"})
        self.assertEqual(texts(grammar, "two"), {"a1 W2 W2", "a1 W2 outer a1", "a1 W2 wide"})

    def test_a_seed_gives_one_script(self):
        self.assertEqual(texts(GRAMMAR, "script", ["pg16"]), texts(GRAMMAR, "script", ["pg16"]))

    def test_every_kind_is_defined_and_used(self):
        rules = [rule for each in GRAMMAR.rules.values() for rule in each]
        used = {kind for rule in rules for kind in holes(parse(rule.template))}
        self.assertEqual(used | {"script"}, set(GRAMMAR.rules))


class Shrinking(unittest.TestCase):
    sums = grammar_of(e=["1", "7", "9", "(<e> + <e>)", "(<e> * <e> * <e>)", "f(<e>{, <e>}*3)"])

    def failing(self, grammar, kind, fails):
        found = [tree for tree in trees(grammar, kind) if fails(tree.sql) and len(tree.sql) > 20]
        self.assertGreater(len(found), 10)
        return found

    def smallest(self, grammar, kind, fails):
        return {shrink(tree, fails).sql for tree in self.failing(grammar, kind, fails)}

    def test_lifts_the_culprit(self):
        self.assertEqual(self.smallest(self.sums, "e", lambda sql: "7" in sql), {"7"})

    def test_drops_repeats_and_simplifies_the_rest(self):
        smallest = self.smallest(self.sums, "e", lambda sql: "f(" in sql)
        self.assertEqual({len(sql) for sql in smallest}, {len("f(1)")})

    def test_labelled_parts_stay_equal(self):
        self.sums.add("pair", "<e#same> = <e#same>")
        self.assertEqual(self.smallest(self.sums, "pair", lambda sql: "7" in sql), {"7 = 7"})

    def test_lifts_a_kind_that_the_place_accepts(self):
        grammar = grammar_of(a=["<b>", "a very long wrapper around <b>"], b=["1", "7"])
        self.assertEqual(self.smallest(grammar, "a", lambda sql: "7" in sql), {"7"})

    def test_stops_after_its_attempts(self):
        calls = []
        shrink(max(trees(self.sums, "e"), key=lambda t: len(t.sql)), calls.append, attempts=5)
        self.assertEqual(len(calls), 5)


class ServerTestOutput(unittest.TestCase):
    def lines(self, heading, *rows):
        table = "\n".join([heading, "-----", *rows, f"({len(rows)} rows)"])
        return comparable(f"-- A comment\n--\nSELECT a;\n{table}\n", Path("/cluster"))

    def test_rows_count_but_not_their_order(self):
        self.assertEqual(self.lines(" a ", " 1", " 2"), self.lines(" a ", " 2", " 1"))
        self.assertNotEqual(self.lines(" a ", " 1", " 2"), self.lines(" a ", " 1", " 3"))

    def test_plans_do_not_count(self):
        self.assertEqual(
            self.lines(" QUERY PLAN ", " Aggregate"),
            ["-- A comment", "--", "SELECT a;", "(a plan)"],
        )


class Planted(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.twins = Twins().__enter__()
        cls.addClassCleanup(cls.twins.__exit__)

    def plant(self, stock, caseopt):
        """Gives each database its own function planted()."""
        for side, body in [("stock", stock), ("caseopt", caseopt)]:
            with self.twins.cluster.connect(side) as db:
                db.run(
                    "CREATE OR REPLACE FUNCTION planted() RETURNS int LANGUAGE plpgsql"
                    f" AS $$ BEGIN {body}; END $$"
                )

    def kind(self, script):
        found = difference(script, *self.twins.run(script))
        return found and found.kind

    def test_what_counts_as_a_difference(self):
        for stock, ours, free, exact in [
            ("RETURN 1", "RETURN 1", None, None),
            ("RETURN 1", "RETURN 2", "wrong rows", "wrong rows"),
            ("RETURN 1", "RAISE 'a'", "new error P0001", "new error P0001"),
            ("RAISE 'a'", "RETURN 1", None, "other error"),
            ("RAISE 'a'", "RAISE 'b'", None, "other error"),
            ("RAISE 'cursor can only scan forward'", "RETURN 1", None, None),
            ("RAISE 'a'", "RAISE 'a'", None, None),
            ("RETURN 1", "RAISE WARNING 'a'; RETURN 1", "new warning", "new warning"),
        ]:
            with self.subTest(stock=stock, ours=ours):
                self.plant(stock, ours)
                self.assertEqual(self.kind("SELECT planted()"), free)
                self.assertEqual(self.kind(f"{EXACT};\nSELECT planted()"), exact)
                self.assertEqual(self.kind("BIND SELECT planted();\nRESUME"), free)

    def test_an_error_that_only_a_limit_spares_stock(self):
        self.plant("RETURN 3", "RETURN 1")
        query = "SELECT 1 / (i - planted()) FROM generate_series(1, {}) i LIMIT 1"
        self.assertIsNone(self.kind(query.format(3)))
        self.assertEqual(self.kind(query.format(2)), "new error 22012")
        self.assertEqual(self.kind(f"{EXACT};\n{query.format(3)}"), "new error 22012")

    def test_the_order_of_errors_counts_only_where_groups_fit(self):
        script = f"""{EXACT};
SET LOCAL caseopt.case_min_rows = 0;
SET LOCAL work_mem = '64kB';
SELECT (SELECT count(*) FROM wide), planted()"""
        self.plant("RAISE 'with 64MB'", "RAISE 'with %', current_setting('work_mem')")
        self.assertIsNone(self.kind(script))
        self.plant("RAISE 'a'", "RAISE 'b'")
        self.assertEqual(self.kind(script), "other error")

    def test_a_timeout_is_no_difference(self):
        self.plant("RETURN 1", "PERFORM pg_sleep(60)")
        script = "SET LOCAL jit = off;\nSET LOCAL statement_timeout = 50;\nSELECT planted()"
        stock, ours = self.twins.run(script)
        self.assertTrue(ours.timed_out)
        self.assertIsNone(difference(script, stock, ours))

    def test_a_lost_row_is_found_shrunk_and_repeated(self):
        with self.twins.cluster.connect("caseopt") as db:
            db.run("DELETE FROM plain WHERE id % 2 = 0")
            self.addCleanup(self.restore_plain)
        search = Search(self.twins, seed=5)
        finding = next(filter(None, map(search.check, range(200))))

        self.assertEqual(finding.difference.kind, "wrong rows")
        self.assertEqual(self.kind(finding.script), "wrong rows")
        self.assertNotIn("SET LOCAL", finding.script)
        self.assertLess(len(finding.script), 150, finding.script)
        self.assertIn(f"make soak SEED=5 ONLY={finding.number}\n", str(finding))
        self.assertEqual(Search(self.twins, seed=5).check(finding.number), finding)

    def restore_plain(self):
        with self.twins.cluster.connect("caseopt") as db:
            db.run("CALL renew('plain')")

    def test_a_crash_is_reported_and_survived(self):
        self.plant("RETURN 1", "PERFORM pg_sleep(60)")
        watcher = self.twins.cluster.connect()
        self.addCleanup(watcher.close)

        def kill_the_sleeper():
            sleepers = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            while not (found := watcher.rows(sleepers)):
                time.sleep(0.01)
            os.kill(int(found[0][0]), signal.SIGKILL)

        killer = threading.Thread(target=kill_the_sleeper, daemon=True)
        killer.start()
        finding = Search(self.twins, 1, grammar_of(script=["SELECT planted()"])).check(0)
        killer.join()
        self.assertEqual(finding.difference.kind, "crash")
        self.assertIn("terminated by signal 9", finding.difference.detail)
        self.assertIsNone(self.kind("TABLE plain"))


if __name__ == "__main__":
    harness.main()
