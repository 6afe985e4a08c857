"""SQL text that remembers how it was put together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Node:
    """A piece of SQL. The text `simplest()`, or a node of a kind that it `accepts`, can replace it.

    A node that occurs twice in a tree stands for text that has to be the same in both places.
    """

    kind: str | None
    parts: tuple[str | Node, ...]
    simplest: Callable[[], str] | None = None
    accepts: frozenset[str] = frozenset()

    @cached_property
    def sql(self) -> str:
        return "".join(part if isinstance(part, str) else part.sql for part in self.parts)

    def walk(self) -> Iterator[Node]:
        """This node, then all below it, parents first."""
        yield self
        for part in self.parts:
            if isinstance(part, Node):
                yield from part.walk()

    def swap(self, old: Node, new: Node) -> Node:
        """The tree with `new` wherever `old` is. Untouched nodes keep their identity."""
        done = {old: new}

        def visit(node: Node) -> Node:
            if node not in done:
                parts = tuple(p if isinstance(p, str) else visit(p) for p in node.parts)
                done[node] = node if parts == node.parts else replace(node, parts=parts)
            return done[node]

        return visit(self)
