"""The notation of the rules: SQL with holes.

    <filter>           A random rule of the kind "filter".
    <filter a b>       The same, with the row @a as its @t, and @b among its outer rows.
    <query +params>    The same, with a trait that some rules need.
    <int4#key>         Made once: each hole with this label in the template gets the same text.
    {ASC|DESC}         One of these. A failure shrinks toward the first, so {| LIMIT 1} is optional.
    {, <int4>}*3       Three of these, any of which shrinking may drop.
    @t, @o             The row that the rule is about, and a random outer row.
    @a, @W             With any other letter, a new alias. A capital says that its row is wide.

SQL's own `<` needs a space after it; `||` and arrays such as '{1,2}' are left alone.
Statements end in a semicolon and a new line.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, Union

TOKEN = re.compile(
    r"""( <[a-z]\w*(?:\#\w+)?(?:\ \+?\w+)*> | @[A-Za-z]
        | '\{[\w,]*\}' | \|\|               # SQL's own braces and bars
        | [{|] | \}(?:\*\d+)? )""",
    re.VERBOSE,
)


class Hole(NamedTuple):
    kind: str
    label: str
    rows: tuple[str, ...]
    traits: frozenset[str]


class Alias(NamedTuple):
    letter: str


class Choice(NamedTuple):
    alternatives: tuple[Template, ...]
    repeats: int  # 0 for exactly one, which cannot be dropped.


Template = tuple[Union[str, Hole, Alias, Choice], ...]


@functools.cache
def parse(text: str) -> Template:
    (template,), _ = _alternatives(iter(TOKEN.split("{" + text + "}")[2:]))
    return template


def _alternatives(tokens: Iterator[str]) -> tuple[tuple[Template, ...], int]:
    """Reads up to the closing brace."""
    found: list[Template] = [()]
    for token in tokens:
        if token == "|":
            found.append(())
        elif token == "{":
            found[-1] += (Choice(*_alternatives(tokens)),)
        elif token.startswith("}"):
            return tuple(found), int(token[2:] or 0)
        elif token:
            found[-1] += (_piece(token),)
    raise ValueError("a template has a brace that is never closed")


def _piece(token: str) -> str | Hole | Alias:
    if not TOKEN.fullmatch(token) or token[0] not in "<@":
        return token
    if token[0] == "@":
        return Alias(token[1])
    name, *words = token[1:-1].split()
    kind, _, label = name.partition("#")
    rows = tuple(word for word in words if word[0] != "+")
    return Hole(kind, label, rows, frozenset(word[1:] for word in words if word[0] == "+"))
