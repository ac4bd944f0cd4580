"""Formulas as charts: the curve in one letter, and the map in two."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import nan
from typing import TypeAlias

import numpy as np

from symbn.algebra.formula import Exact, from_flint, to_flint
from symbn.algebra.functions import letters_of, over
from symbn.algebra.interval import Interval
from symbn.algebra.refined import Bounds
from symbn.algebra.regions import Span
from symbn.algebra.roots import Real, bounds_of, sign_at
from symbn.algebra.scalar import Numeric
from symbn.document import render
from symbn.document.blocks import Block, Figure
from symbn.document.figures import Axis, Chart, HeatMap, LineChart, Point, Series, Swing, Tornado
from symbn.document.math import Math
from symbn.model.letters import entries_in, formulas_in, is_probability
from symbn.model.model import Model
from symbn.model.questions import Expression
from symbn.model.table import Entry
from symbn.working.notation import Notation
from symbn.working.results import short

Plottable: TypeAlias = Exact | Callable[[Sequence[Sequence[Fraction]]], list[float]]
"""A formula, or a function that gives its values at some points."""

BARS = 20
_LONGEST_LABEL = 60
_COUNTS = 20
"""How far a chart goes for the n of 1/n."""


def label(math: Math, longest: int = 2 * _LONGEST_LABEL) -> str:
    """An axis has room for a few lines of text, and a bar for one."""
    text = render.line(math)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def entry_label(write: Notation, entry: Entry) -> str:
    """Where the parents' names would crowd out their states, which tell the rows apart, the states alone."""
    if len(text := render.line(write.entry(entry))) <= _LONGEST_LABEL:
        return text
    parents = zip(write.model.graph.parents[entry.variable], entry.row, strict=True)
    states = [write.state(*parent) for parent in parents]
    return label(write.p([write.value(entry.variable, entry.state)], states), _LONGEST_LABEL)


def axis_of(write: Notation, name: str, interval: Bounds) -> Axis:
    text = entry_label(write, write.model.symbols[name]) if name in write.model.symbols else name
    return Axis(text, limits=(plotted(interval[0]), plotted(interval[1])))


def plotted(number: Numeric) -> float:
    """NaN, which leaves a gap, for a number that is past a float's range."""
    if isinstance(number, Interval):
        return (float(number.low) + float(number.high)) / 2
    return float(number) if abs(number) < 10**300 else nan


def _values(
    model: Model, formula: Plottable, names: tuple[str, ...], points: Sequence[Sequence[Fraction]]
) -> list[float]:
    """Each is worked exactly and then rounded, since floats would cancel. NaN where an entry is no probability."""
    if not isinstance(formula, Exact):
        return formula(points)
    entries = [e.over(names) for e in formulas_in(model, utilities=False) if set(e.letters).issubset(names)]
    above, below = over(formula, names)
    values = []
    for point in points:
        at = list(map(to_flint, point))
        valid = below(*at) and all(bottom(*at) and top(*at) * bottom(*at) >= 0 for top, bottom in entries)
        values.append(plotted(from_flint(above(*at) / below(*at))) if valid else nan)
    return values


def _extent(model: Model, name: str, marks: Sequence[Fraction] = ()) -> Bounds:
    """[0, 1], or for a letter that is no probability a stretch that takes in its value and the marks."""
    known = [Fraction(0), model.values.get(name, Fraction(0)), *marks]
    if min(known) >= 0 and max(known) <= 1 and any(name in e.letters for e in formulas_in(model, utilities=False)):
        is_count = any(sign_at(entry, Fraction(1, 2)) == -1 for entry in entries_in(model, name))
        return Fraction(0), Fraction(_COUNTS if is_count and not is_probability(model, name) else 1)
    return (2 * min(known), 2 * max(known)) if any(known) else (Fraction(0), Fraction(1))


def curve(
    write: Notation,
    of: Expression,
    name: str,
    pieces: Sequence[tuple[Span, Plottable]],
    interval: Bounds | None = None,
    marks: Sequence[Real] = (),
) -> LineChart:
    """A formula in one letter, with the current point and some marked ones."""
    model, crossings = write.model, [bounds_of(mark, 64)[0] for mark in marks]
    low, high = interval or _extent(model, name, crossings)
    # A hyperbola bends most near an end, so the points crowd there.
    shares = [Fraction(n, 200) for n in range(201)] + [Fraction(2, 3) ** n / 10 for n in range(30)]
    here = [x for x in [model.values.get(name)] if x is not None and low <= x <= high]
    xs = sorted({*(low + (high - low) * s for share in shares for s in (share, 1 - share)), *here, *crossings})
    ys = dict.fromkeys(xs, nan)
    for span, formula in pieces:
        inside = list(filter(span.holds, xs))
        ys.update(zip(inside, _values(model, formula, (name,), [[x] for x in inside]), strict=True))
    line = Series("", tuple(map(plotted, xs)), tuple(ys.values()))
    points = [Point(plotted(x), ys[x], f"now ({plotted(x):.4g}, {ys[x]:.4g})") for x in here]
    points += [Point(plotted(x), ys[x], f"{plotted(x):.4g}") for x in crossings[:6] if x not in here]
    drawn = tuple(point for point in points if not np.isnan(point.y))
    return LineChart(axis_of(write, name, (low, high)), Axis(label(short(write, of))), (line,), drawn)


def _map(
    write: Notation, of: Expression, names: tuple[str, ...], formula: Plottable, box: Mapping[str, Bounds]
) -> HeatMap:
    model, ends = write.model, [box.get(name) or _extent(write.model, name) for name in names]
    xs, ys = ([low + (high - low) * Fraction(n, 80) for n in range(81)] for low, high in ends)
    values = _values(model, formula, names, [(x, y) for y in ys for x in xs])
    here = [model.values[name] for name in names if name in model.values]
    inside = len(here) == 2 and all(low <= x <= high for x, (low, high) in zip(here, ends, strict=True))
    return HeatMap(
        axis_of(write, names[0], ends[0]),
        axis_of(write, names[1], ends[1]),
        tuple(map(plotted, xs)),
        tuple(map(plotted, ys)),
        tuple(tuple(values[at : at + len(xs)]) for at in range(0, len(values), len(xs))),
        label(short(write, of)),
        points=(Point(plotted(here[0]), plotted(here[1]), "now"),) if inside else (),
    )


def formula_chart(
    write: Notation,
    of: Expression,
    pieces: Sequence[tuple[Span, Plottable]],
    names: Sequence[str],
    box: Mapping[str, Bounds] = {},
) -> LineChart | HeatMap | None:
    """The curve for one letter and the map for two; nothing for more."""
    letters = letters_of(*(formula for _, formula in pieces if isinstance(formula, Exact)))
    names = list(dict.fromkeys([*names, *letters]))
    box = {name: ends for name, ends in box.items() if ends[0] < ends[1]}
    if len(names) == 1:
        return curve(write, of, names[0], pieces, box.get(names[0]))
    return _map(write, of, tuple(names), pieces[0][1], box) if len(names) == 2 else None


def with_level(chart: LineChart | HeatMap, level: Fraction) -> Chart:
    """The chart with one level: a dashed line across a curve, or a contour on a map."""
    if isinstance(chart, HeatMap):
        return chart._replace(threshold=plotted(level))
    lines = [line for line in chart.series if line.style != "reference"]
    xs = [x for line in lines for x in line.x]
    return chart._replace(series=(*lines, Series("", (min(xs), max(xs)), (plotted(level),) * 2, style="reference")))


def tornado(write: Notation, of: Math, base: float, swings: Sequence[Swing], legend: tuple[str, str]) -> Tornado:
    """The widest bars, widest first."""
    ordered = sorted(
        swings, key=lambda each: min(base, each.at_low, each.at_high) - max(base, each.at_low, each.at_high)
    )
    return Tornado(Axis(label(of)), base, tuple(write.style.first(ordered, BARS)), legend)


def figures(chart: Chart | None) -> list[Block]:
    return [] if chart is None else [Figure(chart)]
