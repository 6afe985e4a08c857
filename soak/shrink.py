"""Makes a failing tree smaller, one node at a time, for as long as it still fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from soak.tree import Node


def shrink(tree: Node, fails: Callable[[str], bool], attempts: int = 1500) -> Node:
    """The smallest tree found in so many calls of `fails`.

    A candidate can be invalid SQL, as when a filter is lifted away from its table. `fails` is
    false for those.
    """
    tried = {tree.sql}
    while True:
        before, position = tree, 0
        while position < len(nodes := list(dict.fromkeys(tree.walk()))):
            for substitute in _substitutes(nodes[position]):
                candidate = tree.swap(nodes[position], substitute)
                if candidate.sql in tried:
                    continue
                if len(tried) > attempts:
                    return tree
                tried.add(candidate.sql)
                if fails(candidate.sql):
                    tree = candidate
                    break
            else:
                position += 1
        if tree is before:
            return tree


def _substitutes(node: Node) -> Iterator[Node]:
    """Whatever is shorter than a node and can take its place, shortest first."""
    found = [below for below in node.walk() if below.kind in node.accepts]
    if node.simplest:
        found.append(Node(node.kind, (node.simplest(),)))
    return (n for n in sorted(found, key=lambda n: len(n.sql)) if len(n.sql) < len(node.sql))
