"""Turns times into Markdown tables and an SVG chart."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass

from bench.timing import milliseconds, three_digits
from bench.workloads import Workload

STOCK, JIT, CASEOPT, EXPLICIT, DUCKDB = "stock", "stock, JIT", "caseopt", "explicit range", "DuckDB"
BARE = "bare scan"


@dataclass
class Measurement:
    workload: Workload
    seconds: dict[str, float]  # By contender.

    @property
    def speedup(self) -> float:
        """Against stock at its best, with or without JIT."""
        return min(self.seconds[STOCK], self.seconds.get(JIT, math.inf)) / self.seconds[CASEOPT]


def ratio(value: float) -> str:
    return f"{value:.2f}x" if value < 1 else f"{three_digits(value)}x"


def table(measurements: list[Measurement]) -> str:
    """Has columns only for the contenders that ran."""
    ran = {name for m in measurements for name in m.seconds}
    contenders = [name for name in (STOCK, JIT, CASEOPT, EXPLICIT, BARE, DUCKDB) if name in ran]
    peers = [name for name in (EXPLICIT, BARE, DUCKDB) if name in ran]

    lines = [["Workload", "Query", *contenders, "Speed-up", *(f"caseopt / {p}" for p in peers)]]
    for m in measurements:
        s = m.seconds
        lines.append(
            [m.workload.name, m.workload.about]
            + [milliseconds(s[name]) if name in s else "" for name in contenders]
            + [ratio(m.speedup)]
            + [f"{s[CASEOPT] / s[name]:.2f}" if name in s else "" for name in peers]
        )
    return markdown(lines, text_columns=2)


def summary(suites: dict[str, list[Measurement]]) -> str:
    """A line for each whole workload."""
    lines = [["Workload", "Worst query", "Its speed-up", "Queries", "Gain 1.5x", "Geometric mean"]]
    for title, measurements in suites.items():
        speedups = [m.speedup for m in measurements]
        worst = min(measurements, key=lambda m: m.speedup)
        lines.append(
            [
                title,
                worst.workload.name,
                ratio(worst.speedup),
                str(len(speedups)),
                f"{sum(speedup >= 1.5 for speedup in speedups) / len(speedups):.0%}",
                ratio(statistics.geometric_mean(speedups)),
            ]
        )
    return markdown(lines, text_columns=2)


def markdown(lines: list[list[str]], text_columns: int) -> str:
    """Padded, so that it also reads well in a terminal. Columns of numbers go to the right."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    rule = ["-" * (w - 1) + ("-" if i < text_columns else ":") for i, w in enumerate(widths)]

    def row(cells: list[str]) -> str:
        padded = (
            cell.ljust(width) if i < text_columns else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(cells, widths))
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(row, [lines[0], rule, *lines[1:]]))


def chart(series: dict[str, list[Measurement]]) -> str:
    """A bar from 1x for each workload and table size, on a logarithmic axis."""
    width, left, right, top, bar, gap = 820, 170, 60, 64, 11, 8
    colours = ["#336791", "#e08a3c"]
    speedups = [m.speedup for measurements in series.values() for m in measurements]
    low, high = math.log10(min(0.5, *speedups)), math.log10(max(10, *speedups))
    names = [m.workload.name for m in next(iter(series.values()))]
    pitch = bar * len(series) + gap
    height = top + pitch * len(names) + 10

    def x(speedup: float) -> float:
        return round(left + (math.log10(speedup) - low) / (high - low) * (width - left - right), 1)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:g}" y="{y:g}" {style}>{words}</text>'

    def box(x: float, y: float, width: float, height: float, colour: str) -> str:
        return f'<rect x="{x:g}" y="{y}" width="{width:g}" height="{height}" fill="{colour}"/>'

    parts = [
        box(0, 0, width, height, "white"),
        text(10, 22, "Speed-up over stock PostgreSQL", 'font-size="15" font-weight="bold"'),
    ]
    for power in range(int(high) + 1):
        parts.append(box(x(10**power), top - 6, 1, height - top, "#ccc" if power else "#333"))
        parts.append(text(x(10**power), top - 12, f"{10**power:,}x", 'text-anchor="middle"'))
    for row, name in enumerate(names):
        parts.append(text(left - 10, top + (row + 0.5) * pitch, name, 'text-anchor="end"'))
    for index, (label, measurements) in enumerate(series.items()):
        parts.append(box(480 + 160 * index, 12, bar, bar, colours[index]))
        parts.append(text(497 + 160 * index, 22, label))
        for row, m in enumerate(measurements):
            y = top + row * pitch + index * bar
            start, end = sorted([x(1), x(m.speedup)])
            parts.append(box(start, y, end - start, bar - 1, colours[index]))
            parts.append(text(end + 5, y + bar - 2, ratio(m.speedup), 'font-size="10"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n"
    )
