"""The least value of a formula on a box: exactly where that can be had, and otherwise between proven bounds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count, product
from math import prod
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from symbn import limits
from symbn.algebra.bernstein import Coefficients, bernstein, halves, shape_of
from symbn.algebra.clock import check_time
from symbn.algebra.formula import Exact, from_flint, to_flint
from symbn.algebra.functions import derivative, letters_of, over, parts
from symbn.algebra.refined import Bounds
from symbn.algebra.regions import Span
from symbn.algebra.roots import Real, bounds_of, by_size, enclose, real_roots, value_at
from symbn.algebra.scalar import substitute
from symbn.errors import LimitError, SymbnError

if TYPE_CHECKING:
    from flint import fmpq_mpoly

Box: TypeAlias = Mapping[str, Bounds]
_Allowed: TypeAlias = Callable[[Mapping[str, Fraction]], bool]
# Past these sizes a range is still answered, by a cheaper method or as an enclosure.
_BERNSTEIN_COEFFICIENTS = 2**16
_BERNSTEIN_DEGREE = 64
_SLOPES_DIGITS = 10**6
_EXACT_DEGREE = 16
_WORK = 300_000
"""Coefficients that a search may look at. Counting work, not seconds, gives the same bounds on every machine."""
_CLOSE_ENOUGH = Fraction(1, 10**10)
_BITS = 1024


class Extremum(NamedTuple):
    """No value on the box is beyond `bound`, and `value` is the one at `at`. The answer is exact if they are equal."""

    bound: Real | None
    """None if none was proven, as when the denominator could not be kept from zero."""
    value: Real
    at: Mapping[str, Real]


def unbounded() -> SymbnError:
    return SymbnError("a denominator may be zero in this box, so no bound is proven", hint="Narrow the intervals.")


def along(formula: Exact, name: str, low: Real, high: Real) -> Iterator[Extremum]:
    """The ends and the critical points of a formula in one letter.

    The exact value at a root of high degree takes a resultant that is far too long. So a fraction near it stands in,
    once with a bound from below and once with a bound from above.
    """
    span = Span(low, high)
    if any(map(span.holds, real_roots(parts(formula)[1]))):
        raise unbounded()
    for x in dict.fromkeys([low, *filter(span.holds, real_roots(derivative(formula, name))), high]):
        if isinstance(x, Fraction) or len(x.coefficients) <= _EXACT_DEGREE + 1:
            value = value_at(formula, x)
            yield Extremum(value, value, {name: x})
        else:
            near = next(filter(span.holds, [x.bounds(64)[0].limit_denominator(10**12), *x.bounds(64)]))
            yield from (Extremum(end, value_at(formula, near), {name: near}) for end in enclose(formula, x, _BITS))


def extreme(options: Sequence[Extremum], pick: Callable[..., Real] = min) -> Extremum:
    """The least of several or, by `max`, the greatest, with a bound that holds for them all."""
    value = pick((each.value for each in options), key=by_size)
    bounds = [each.bound for each in options]
    bound = None if None in bounds else pick(value, *bounds, key=by_size)
    return Extremum(bound, value, next(each.at for each in options if each.value == value))


def least(formula: Exact, box: Box, allowed: _Allowed = lambda _: True) -> Extremum | None:
    """The bound holds on the whole box, and the value is at an `allowed` point. None if no such point was met."""
    formula = substitute(formula, {name: low for name, (low, high) in box.items() if low == high})
    names, corner = letters_of(formula), {name: low for name, (low, _) in box.items()}
    if isinstance(formula, Fraction):
        return Extremum(formula, formula, corner)
    if len(names) == 1 and allowed(corner) and allowed(corner | {names[0]: box[names[0]][1]}):
        lowest = extreme(list(along(formula, names[0], *box[names[0]])))
        return lowest._replace(at={**corner, **lowest.at})
    shape = shape_of(sides := over(formula, names))
    if max(shape) > _BERNSTEIN_DEGREE and formula.digits > _SLOPES_DIGITS:
        return _descend(formula, box, allowed, None)
    if prod(shape) > _BERNSTEIN_COEFFICIENTS or max(shape) > _BERNSTEIN_DEGREE:
        return _by_slopes(formula, names, box, allowed)
    found = _subdivide(bernstein(sides, [box[name] for name in names]), names, box, allowed)
    return found and found._replace(at={**corner, **found.at})


def _subdivide(array: Coefficients, names: Sequence[str], box: Box, allowed: _Allowed) -> Extremum | None:
    """Branch and bound. A letter of degree 1 is never split, since the least value is at one of its ends."""
    curved = [axis for axis in range(len(names)) if array.shape[axis] > 2]
    cells, number, work = [(array, [box[name] for name in names], 0)], count(), 0
    heap: list[tuple[Fraction | float, int, Coefficients, list[Bounds], int]] = []
    best: tuple[Fraction, dict[str, Fraction]] | None = None
    while True:
        check_time()
        for array, ends, depth in cells:
            work += array.size * (1 + abs(array).max().bit_length() // _BITS) + 100
            corners = array[tuple(slice(None, None, size - 1) for size in array.shape[:-1])].reshape(-1, 2).tolist()
            for (above, below), corner in zip(corners, product(*ends), strict=True):
                is_pole = above and not below
                is_lower = below and (best is None or Fraction(above, below) < best[0])
                if (is_pole or is_lower) and allowed(point := dict(zip(names, corner, strict=True))):
                    if is_pole:
                        raise unbounded()
                    best = Fraction(above, below), point
            heappush(heap, (_lower_bound(array), next(number), array, ends, depth))
        bound, _, array, ends, depth = heappop(heap)
        if not curved or work > _WORK or (best is not None and best[0] - _CLOSE_ENOUGH * abs(best[0]) <= bound):
            break
        axis = curved[depth % len(curved)]
        low, high = ends[axis]
        sides = zip(halves(array, axis), [(low, (low + high) / 2), ((low + high) / 2, high)], strict=True)
        cells = [(half, [*ends[:axis], side, *ends[axis + 1 :]], depth + 1) for half, side in sides]
    return None if best is None else Extremum(min(bound, best[0]) if isinstance(bound, Fraction) else None, *best)


def _lower_bound(array: Coefficients) -> Fraction | float:
    pairs = (array if array[..., 1].max() > 0 else -array).reshape(-1, 2).tolist()
    if any(below < 0 or (below == 0 and above < 0) for above, below in pairs):
        return -float("inf")
    return min(Fraction(above, below) for above, below in pairs if below)


def _by_slopes(formula: Exact, names: tuple[str, ...], box: Box, allowed: _Allowed) -> Extremum | None:
    """For many letters. One whose slope keeps its sign is put at its end; for the rest, the mean value theorem."""
    sides = over(formula, names)
    if len(names) * sum(map(len, sides)) > limits.RANGE_SIZE:
        size = f"{len(names)} unknowns times {sum(map(len, sides)):,} terms"
        raise LimitError(f"this range has {size}, and the limit is {limits.RANGE_SIZE:,}", hint="Vary fewer of them.")
    middle = {name: (low + high) / 2 for name, (low, high) in box.items()}
    if not sides[1](*(to_flint(middle[name]) for name in names)):
        return _descend(formula, box, allowed, None)
    centre = substitute(formula, middle)
    assert isinstance(centre, Fraction)
    # Numerator and denominator rise together. What is bounded is formula − centre, in which that has cancelled.
    top, bottom = sides[0] - sides[1] * to_flint(centre), sides[1]
    ends = []
    for axis, (low, high) in enumerate(box[name] for name in names):
        # Measured from the box's own corner the terms hardly cancel, but there may come to be too many of them.
        by = low if low < 0 or len(names) * (len(top) + len(bottom)) <= limits.RANGE_SIZE else Fraction(0)
        top, bottom = _shifted(top, axis, by), _shifted(bottom, axis, by)
        ends.append((low - by, high - by))
    above, below = _rising_parts(top), _rising_parts(bottom)
    divisor = _enclosure(below, ends)
    if divisor[0] <= 0 <= divisor[1]:
        # The terms of a denominator cancel, as in 1 − p. By itself it is a polynomial, which always has bounds.
        divisor = _polynomial_bound(parts(formula)[1], box), -_polynomial_bound(-parts(formula)[1], box)
    if divisor[0] <= 0 <= divisor[1]:
        return _descend(formula, box, allowed, None)
    inverse = (1 / divisor[1], 1 / divisor[0])
    value, slopes = _times(_enclosure(above, ends), inverse), {}
    for axis, name in enumerate(names):
        check_time()
        ours, theirs = (_enclosure([part.derivative(axis) for part in side], ends) for side in (above, below))
        pull = _times(value, theirs)
        slopes[name] = _times((ours[0] - pull[1], ours[1] - pull[0]), inverse)
    rising = {name: (box[name][0],) * 2 for name, (low, _) in slopes.items() if low >= 0}
    falling = {name: (box[name][1],) * 2 for name, (_, high) in slopes.items() if high <= 0}
    if fixed := rising | falling:
        return least(formula, {**box, **fixed}, allowed)
    reach = sum(max(-low, high) * (box[name][1] - middle[name]) for name, (low, high) in slopes.items())
    return _descend(formula, box, allowed, centre + max(-reach, value[0]))


def _polynomial_bound(polynomial: Exact, box: Box) -> Fraction:
    found = least(polynomial, box)
    assert found is not None
    assert found.bound is not None
    return bounds_of(found.bound, 64)[0]


def _descend(formula: Exact, box: Box, allowed: _Allowed, bound: Fraction | None) -> Extremum | None:
    """A low value to go with a bound: from the middle or a corner, each letter in turn takes its better end."""
    names = letters_of(formula)
    above, below = over(formula, names)

    def best_of(points: Sequence[Mapping[str, Fraction]]) -> tuple[Fraction, Mapping[str, Fraction]] | None:
        check_time()
        places = [([to_flint(point[name]) for name in names], point) for point in points if allowed(point)]
        values = [(from_flint(above(*at) / divisor), point) for at, point in places if (divisor := below(*at))]
        return min(values, key=lambda pair: pair[0], default=None)

    best = best_of([{name: low + (high - low) * n / 2 for name, (low, high) in box.items()} for n in (1, 0, 2)])
    for name in names:
        best = best and best_of([best[1], *({**best[1], name: end} for end in box[name])])
    return best and Extremum(bound, *best)


def _shifted(polynomial: "fmpq_mpoly", axis: int, by: Fraction) -> "fmpq_mpoly":
    """The polynomial with x + by for one letter, by Taylor's formula."""
    total, term = polynomial, polynomial
    for order in range(1, int(polynomial.degrees()[axis]) + 1):
        check_time()
        term = term.derivative(axis) * to_flint(by / order)
        total = total + term
    return total


def _rising_parts(polynomial: "fmpq_mpoly") -> list["fmpq_mpoly"]:
    """Two polynomials with positive coefficients whose difference it is. Each rises with every letter above 0."""
    plus = polynomial.context().from_dict({powers: c for powers, c in polynomial.terms() if c > 0})
    return [plus, plus - polynomial]


def _enclosure(rising: Sequence["fmpq_mpoly"], ends: Sequence[Bounds]) -> Bounds:
    lows, highs = ([to_flint(end) for end in side] for side in zip(*ends, strict=True))
    plus, minus = rising
    return from_flint(plus(*lows) - minus(*highs)), from_flint(plus(*highs) - minus(*lows))


def _times(left: Bounds, right: Bounds) -> Bounds:
    corners = [x * y for x in left for y in right]
    return min(corners), max(corners)
