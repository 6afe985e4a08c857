"""Runs generated scripts on both sides, and shrinks and reports those that differ."""

from __future__ import annotations

import textwrap
from collections import Counter
from typing import NamedTuple

from soak import shapes
from soak.compare import Difference, Outcome, difference
from soak.grammar import Grammar
from soak.rules import GRAMMAR
from soak.shrink import shrink
from soak.tree import Node
from soak.twins import Twins


class Finding(NamedTuple):
    seed: int
    number: int
    difference: Difference
    script: str  # The smallest that shows it.

    def __str__(self) -> str:
        return (
            f"-- Seed {self.seed}, query {self.number}: {self.difference.kind}\n"
            f"-- To repeat it: make soak SEED={self.seed} ONLY={self.number}\n"
            f"{textwrap.indent(self.difference.detail[:1500], '--   ')}\n"
            f"BEGIN;\n{self.script};\nROLLBACK;\n"
        )


class Search:
    """A query depends only on the seed, its number and the server's traits."""

    def __init__(self, twins: Twins, seed: int, grammar: Grammar = GRAMMAR) -> None:
        self.twins = twins
        self.seed = seed
        self.grammar = grammar
        self.tally: Counter[str] = Counter()
        self.shapes: Counter[str] = Counter()

    def script(self, number: int) -> Node:
        return self.grammar.grow("script", f"{self.seed}/{number}", self.twins.traits)

    def check(self, number: int) -> Finding | None:
        tree = self.script(number)
        # Stock's plans only serve to tell the shapes, which stops once all have been reached.
        tells_shapes = bool(self.missed())
        stock, ours = self.twins.run(tree.sql, explain_stock=tells_shapes)
        self.tally.update(["queries", _verdict(stock, ours)])
        if tells_shapes:
            self.tally["told"] += 1
            self.shapes.update(shapes.reached(tree.sql, stock, ours))
        first = difference(tree.sql, stock, ours)
        if not first:
            return None

        self.tally["differences"] += 1
        seen = {tree.sql: first}

        def fails(script: str) -> bool:
            found = difference(script, *self.twins.run(script))
            if found and found.kind == first.kind:
                seen[script] = found
            return script in seen

        smallest = shrink(tree, fails).sql
        return Finding(self.seed, number, seen[smallest], smallest)

    def missed(self) -> list[str]:
        """The shapes that no query has reached yet."""
        return [name for name in shapes.expected(self.twins.traits) if not self.shapes[name]]

    def summary(self) -> str:
        names = ["queries", "ran", "raised", "invalid", "timed out", "crashed stock", "differences"]
        counts = ", ".join(f"{self.tally[name]} {name}" for name in names)
        table = shapes.table(self.shapes, self.twins.traits)
        return f"In the first {self.tally['told']} queries:\n{table}\nSeed {self.seed}: {counts}"


def _verdict(stock: Outcome, ours: Outcome) -> str:
    if stock.crash is not None:
        return "crashed stock"
    if stock.timed_out or ours.timed_out:
        return "timed out"
    if stock.error:
        return "invalid" if stock.error.sqlstate.startswith("42") else "raised"
    return "ran"
