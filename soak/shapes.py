"""Tells what caseopt did to a plan, and where, so that a run can show what it has tested."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from soak.compare import Outcome, Plan


@dataclass
class Step:
    """A plan node, with the nodes above it."""

    node: Plan
    above: tuple[Plan, ...]

    def text(self, key: str) -> str:
        return str(self.node.get(key, ""))

    @cached_property
    def whole(self) -> str:
        """All the node's own fields."""
        return " ".join(map(self.text, self.node.keys() - {"Plans"}))

    def reads(self, key: str, pattern: str) -> bool:
        return any(re.search(pattern, step.text(key)) for step in steps(self.node))

    def under(self, key: str, pattern: str) -> bool:
        return any(re.search(pattern, str(node.get(key, ""))) for node in (*self.above, self.node))


def steps(node: Plan, above: tuple[Plan, ...] = ()) -> Iterator[Step]:
    yield Step(node, above)
    for child in node.get("Plans", []):
        yield from steps(child, (*above, node))


# Given the steps of stock's plan and of caseopt's, the steps that show a feature.
Finder = Callable[[list[Step], list[Step]], list[Step]]


def _mentions(pattern: str) -> Finder:
    search = re.compile(pattern).search
    return lambda _, ours: [step for step in ours if search(step.whole)]


def _case_agg_under(key: str, pattern: str) -> Finder:
    nodes = _mentions("CaseAgg")
    return lambda *plans: [step for step in nodes(*plans) if step.under(key, pattern)]


def _new_range(key: str) -> Finder:
    def find(stock: list[Step], ours: list[Step]) -> list[Step]:
        def ranges(plan: list[Step]) -> list[Step]:
            return [step for step in plan if re.search(" [<>]=? ", step.text(key))]

        return [] if ranges(stock) else ranges(ours)

    return find


def _batch_join(*types: str) -> Finder:
    probes = _mentions("CaseProbe")
    return lambda *plans: [step for step in probes(*plans) if step.above[-1]["Join Type"] in types]


def _choice_by_batch(stock: list[Step], ours: list[Step]) -> list[Step]:
    choices = _mentions("RangeChoice")(stock, ours)
    return [s for s in choices if s.above and "Case" in s.above[-1].get("Custom Plan Provider", "")]


def _pruned(stock: list[Step], ours: list[Step]) -> list[Step]:
    """The scans that only stock has, of a table whose other partitions caseopt still reads."""
    kept = {step.text("Relation Name") for step in ours}
    parents = {re.sub(r"(_\d)+$", "", name) for name in kept if name[-1:].isdigit()}
    gone = (step for step in stock if step.text("Relation Name") not in kept)
    return [s for s in gone if re.sub(r"(_\d)+$", "", s.text("Relation Name")) in parents]


def _unsorted(stock: list[Step], ours: list[Step]) -> list[Step]:
    """The index scans of a plan that has lost a full sort."""

    def sorts(plan: list[Step]) -> int:
        return sum(step.text("Node Type") == "Sort" for step in plan)

    scans = [step for step in ours if step.text("Scan Direction")]
    return scans if sorts(ours) < sorts(stock) else []


# A run must reach each of these in each of the places.
FEATURES: dict[str, Finder] = {
    "index range": _new_range("Index Cond"),
    "run-time bounds": _mentions(r"caseopt\.(lower|upper)_bound"),
    "pruning": _pruned,
    "RangeChoice": _mentions("RangeChoice"),
    "index order": _unsorted,
    "OrderCheck": _mentions("OrderCheck"),
    "IndexSkip": _mentions("IndexSkip"),
    "CaseScan": _mentions("CaseScan"),
    "CaseAgg": _mentions("CaseAgg"),
    "batch join": _mentions("CaseProbe"),
    "lookup": _mentions(r"caseopt\.case_match"),
}
# And each of these in any place.
FORMS: dict[str, Finder] = {
    "CaseAgg with DISTINCT": _mentions(r"(?s)^(?=.*CaseAgg).*\(DISTINCT "),
    "CaseAgg without a kernel": _mentions(r"(?s)^(?=.*CaseAgg).*(stddev|_agg|corr)\("),
    "CaseAgg for grouping sets": _case_agg_under("Grouping Sets", "."),
    "CaseAgg below a sort": _case_agg_under("Strategy", "Sorted"),
    "RangeChoice by the batch": _choice_by_batch,
    "batch inner join": _batch_join("Inner"),
    "batch left join": _batch_join("Left"),
    "batch right or full join": _batch_join("Right", "Full"),
    "batch semi join": _batch_join("Semi"),
    "batch anti join": _batch_join("Anti", "Right Anti"),
}
PLACES: dict[str, Callable[[Step], bool]] = {
    "anywhere": lambda _: True,
    "view": lambda step: step.reads("Alias", "^v"),
    "subquery": lambda step: step.under("Parent Relationship", "Subquery|SubPlan|InitPlan"),
    "partition": lambda step: step.reads("Relation Name", r"_\d$"),
    "parallel": lambda step: step.under("Node Type", "Gather"),
}
# But these never run in a worker.
IMPOSSIBLE = {"OrderCheck: parallel", "IndexSkip: parallel"}
# It must also reach each of these, which are about a script in which caseopt did something.
CONTEXTS = {
    "generic plan": r"force_generic_plan(?s:.*)EXECUTE",
    "custom plan": r"force_custom_plan(?s:.*)EXECUTE",
    "backward cursor": "FETCH BACKWARD",
    "write": r"(?m)^(UPDATE|DELETE|MERGE|INSERT)",
    "LATERAL": "LATERAL",
    "set operation": "UNION|INTERSECT|EXCEPT",
    "CTE": r"WITH (RECURSIVE )?\w+ AS",
    "barrier view": "barred|security_barrier",
    "row security": r"ROLE visitor(?s:.*)secured",
}


def expected(traits: set[str]) -> list[str]:
    grid = [f"{feature}: {place}" for feature in FEATURES for place in PLACES]
    grid = [cell for cell in grid if cell not in IMPOSSIBLE]
    remote = ["remote range"] if "foreign" in traits else []
    return [*grid, *FORMS, *CONTEXTS, *remote, "typmod", "error under a node", "zone change"]


def reached(script: str, stock: Outcome, ours: Outcome) -> set[str]:
    found = set()
    for plans in zip(stock.plans, ours.plans):
        before, after = (list(steps(plan)) for plan in plans)
        for feature, find in FEATURES.items():
            shown = find(before, after)
            found |= {f"{feature}: {place}" for place, at in PLACES.items() if any(map(at, shown))}
        found |= {form for form, find in FORMS.items() if find(before, after)}
        if _new_range("Remote SQL")(before, after):
            found.add("remote range")

    if stock.error or ours.error:
        in_node = ours.error and found & {"CaseScan: anywhere", "CaseAgg: anywhere"}
        return {"error under a node"} if in_node else set()
    if found:
        found |= {name for name, pattern in CONTEXTS.items() if re.search(pattern, script)}
    if re.search("enter_zone|set_config", script):
        found.add("zone change")
    if _typmods(stock) != _typmods(ours):
        found.add("typmod")
    return found


def _typmods(outcome: Outcome) -> list[int]:
    return [column.typmod for result in outcome.results for column in result.columns]


def table(counts: Counter[str], traits: set[str]) -> str:
    lines = [" " * 16 + "".join(f"{place:>11}" for place in PLACES)]
    for feature in FEATURES:
        cells = (counts[f"{feature}: {place}"] for place in PLACES)
        lines.append(f"{feature:16}" + "".join(f"{cell:11}" for cell in cells))
    others = (name for name in expected(traits) if ":" not in name)
    return "\n".join([*lines, textwrap.fill(", ".join(f"{n} {counts[n]}" for n in others), 100)])
