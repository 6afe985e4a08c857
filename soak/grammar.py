"""Grows random trees from rules. template.py has the notation, and rules/ has the rules."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from soak.template import Alias, Choice, Hole, Template, parse
from soak.tree import Node

# What a nesting rule's weight is multiplied by, inside 0, 1, 2 or 3 others of its family.
DECAY = (1, 0.4, 0.1, 0)
# Past this many nodes nothing nests any more.
MOST_NODES = 500


class Rule(NamedTuple):
    template: str
    weight: float
    needs: frozenset[str]
    nests: str


class Grammar:
    def __init__(self) -> None:
        self.rules: defaultdict[str, list[Rule]] = defaultdict(list)
        self._accepted: dict[str, frozenset[str]] = {}
        self._usable: dict[tuple[str, frozenset[str]], list[Rule]] = {}

    def add(
        self, kind: str, *templates: str, weight: float = 1, needs: str = "", nests: str = ""
    ) -> None:
        """Adds rules. Failures shrink toward a kind's first usable rule that does not nest.

        `needs` lists traits. They come from the server ("pg15", "before16", "foreign", "icu"),
        from a hole further up, or from the rows in sight: "row" for @t, "outer" for @o, "wide".
        A rule that can lead back to its own kind names a family in `nests`, to bound the depth.
        """
        self._accepted.clear()
        self._usable.clear()
        for template in templates:
            rows = [trait for mark, trait in [("@t", "row"), ("@o", "outer")] if mark in template]
            self.rules[kind].append(Rule(template, weight, frozenset(needs.split() + rows), nests))

    def usable(self, kind: str, traits: frozenset[str]) -> list[Rule]:
        if (kind, traits) not in self._usable:
            rules = [rule for rule in self.rules[kind] if rule.needs <= traits]
            if all(rule.nests for rule in rules):
                raise ValueError(f"<{kind}> has no rule without nesting for {sorted(traits)}")
            self._usable[kind, traits] = rules
        return self._usable[kind, traits]

    def accepted(self, kind: str) -> frozenset[str]:
        """A kind, and all that it leads to by rules that are nothing but one hole."""
        if kind not in self._accepted:
            found = [kind]
            for each in found:
                for first, *rest in (parse(rule.template) or ("",) for rule in self.rules[each]):
                    if isinstance(first, Hole) and not rest and first.kind not in found:
                        found.append(first.kind)
            self._accepted[kind] = frozenset(found)
        return self._accepted[kind]

    def grow(self, kind: str, seed: str, traits: Iterable[str] = ()) -> Node:
        """The same arguments always give the same tree."""
        return _Growth(self, random.Random(seed)).node(kind, _Scope(frozenset(traits)))


class _Scope(NamedTuple):
    traits: frozenset[str]
    rows: tuple[str, ...] = ()  # Aliases, innermost first.
    nesting: tuple[str, ...] = ()

    def all_traits(self) -> frozenset[str]:
        wide = ["wide"] if self.rows and self.rows[0][0].isupper() else []
        return self.traits.union(["row", "outer"][: len(self.rows)], wide)


@dataclass
class _Names:
    """What the letters and labels of one use of a template stand for."""

    aliases: dict[str, str] = field(default_factory=dict)
    labelled: dict[str, Node] = field(default_factory=dict)

    def copy(self) -> _Names:
        return _Names(dict(self.aliases), dict(self.labelled))


class _Growth:
    """One tree in the making. Without `chance`, it takes the first of every choice."""

    def __init__(self, grammar: Grammar, chance: random.Random | None, aliases: int = 0) -> None:
        self.grammar = grammar
        self.chance = chance
        self.aliases = aliases
        self.nodes = 0

    def node(self, kind: str, scope: _Scope) -> Node:
        rules = self.grammar.usable(kind, scope.all_traits())
        if not self.chance:
            first = next(rule for rule in rules if not rule.nests)
            return Node(kind, self.fill(parse(first.template), scope, _Names()))

        self.nodes += 1
        (rule,) = self.chance.choices(rules, [self.weight(rule, scope) for rule in rules])
        simplest = self.simplest((Hole(kind, "", (), frozenset()),), scope, _Names())
        if rule.nests:
            scope = scope._replace(nesting=(*scope.nesting, rule.nests))
        parts = self.fill(parse(rule.template), scope, _Names())
        return Node(kind, parts, simplest, self.grammar.accepted(kind))

    def simplest(self, template: Template, scope: _Scope, names: _Names) -> Callable[[], str]:
        """The template with the first of every choice. Only shrinking needs the text."""
        aliases, known = self.aliases, names.copy()
        return lambda: (
            Node(None, _Growth(self.grammar, None, aliases).fill(template, scope, known.copy())).sql
        )

    def weight(self, rule: Rule, scope: _Scope) -> float:
        if not rule.nests:
            return rule.weight
        return rule.weight * DECAY[scope.nesting.count(rule.nests)] * (self.nodes < MOST_NODES)

    def fill(self, template: Template, scope: _Scope, names: _Names) -> tuple[str | Node, ...]:
        parts: list[str | Node] = []
        for piece in template:
            if isinstance(piece, Hole):
                parts.append(self.hole(piece, scope, names))
            elif isinstance(piece, Choice):
                parts += (self.choice(piece, scope, names) for _ in range(piece.repeats or 1))
            elif isinstance(piece, Alias):
                parts.append(self.alias(piece.letter, scope, names))
            else:
                parts.append(piece)
        return tuple(parts)

    def hole(self, hole: Hole, scope: _Scope, names: _Names) -> Node:
        if hole.label in names.labelled:
            return names.labelled[hole.label]
        rows = tuple(self.alias(letter, scope, names) for letter in hole.rows)
        node = self.node(
            hole.kind, _Scope(scope.traits | hole.traits, rows + scope.rows, scope.nesting)
        )
        if hole.label:
            names.labelled[hole.label] = node
        return node

    def choice(self, choice: Choice, scope: _Scope, names: _Names) -> Node:
        first = choice.alternatives[0]
        if not self.chance:
            return Node(None, self.fill(first, scope, names))
        parts = self.fill(self.chance.choice(choice.alternatives), scope, names)
        return Node(None, parts, self.simplest(() if choice.repeats else first, scope, names))

    def alias(self, letter: str, scope: _Scope, names: _Names) -> str:
        if letter == "t":
            return scope.rows[0]
        if letter == "o":
            return self.chance.choice(scope.rows[1:]) if self.chance else scope.rows[1]
        if letter not in names.aliases:
            self.aliases += 1
            names.aliases[letter] = f"{letter}{self.aliases}"
        return names.aliases[letter]
