"""Checks that includes point one way, and that no two files of src/ have one name."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)

# The part that each top folder belongs to.  No part includes another.
PARTS = {"range": "range", "preimage": "range", "case": "case", "typmod": "typmod"}

# A file and a header that it includes, both given from the top of src/.
Include = tuple[Path, Path]


def includes(root: Path, files: list[Path]) -> Iterator[Include]:
    """A header that is not under the root is the server's, even if it is called common/int.h."""
    for file in files:
        for name in INCLUDE.findall((root / file).read_text()):
            for folder in (root / file.parent, root):
                if (header := (folder / name).resolve()).is_file():
                    yield file, header.relative_to(root)
                    break


def cycle(edges: list[Include]) -> Iterator[str]:
    """Describes one cycle among the folders, if there is any."""
    example = {(f.parent, h.parent): (f, h) for f, h in edges if f.parent != h.parent}
    folders: TopologicalSorter[Path] = TopologicalSorter()
    for includer, included in example:
        folders.add(included, includer)
    try:
        folders.prepare()
    except CycleError as error:
        path = error.args[1]
        yield "folders include each other: " + " -> ".join(f"{'src' / f}/" for f in path)
        for file, header in map(example.__getitem__, pairwise(path)):
            yield f"    src/{file} includes {header}"


def crossings(edges: list[Include]) -> Iterator[str]:
    """Finds where a part includes another, directly or through a folder that is in none."""
    reached_from: dict[str, set[str]] = defaultdict(set)
    for top, part in PARTS.items():
        reached_from[top].add(part)
    tops = {(top_folder(file), top_folder(header)) for file, header in edges}
    for _ in tops:
        for includer, included in tops:
            if included not in PARTS:
                reached_from[included] |= reached_from[includer]
    for file, header in edges:
        if (target := PARTS.get(top_folder(header))) is not None:
            for part in sorted(reached_from[top_folder(file)] - {target}):
                yield f"part {part} includes part {target}: src/{file} includes {header}"


def top_folder(file: Path) -> str:
    return file.parts[0] if len(file.parts) > 1 else ""


def namesakes(files: list[Path]) -> Iterator[str]:
    by_name: dict[str, list[str]] = defaultdict(list)
    for file in files:
        by_name[file.name].append(f"src/{file}")
    for paths in by_name.values():
        if len(paths) > 1:
            yield "files have one name: " + ", ".join(paths)


def faults(root: Path) -> list[str]:
    root = root.resolve()
    files = sorted(path.relative_to(root) for path in root.rglob("*.[ch]"))
    edges = list(includes(root, files))
    return [*cycle(edges), *crossings(edges), *namesakes(files)]


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or None)
