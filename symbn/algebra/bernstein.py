"""Polynomials on a box, in Bernstein's basis.

The basis functions are not negative and sum to 1, so a polynomial lies between its least and greatest coefficient, and
the coefficients at the corners of the array are its values at the corners of the box. A ratio whose denominator has
positive coefficients lies likewise between the ratios of coefficients (Garloff and others, "Bounding the range of a
rational function over a box", 2012).
"""

from collections.abc import Sequence
from fractions import Fraction
from math import comb, lcm
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from symbn.algebra.clock import check_time
from symbn.algebra.formula import from_flint, to_flint
from symbn.algebra.refined import Bounds

if TYPE_CHECKING:
    from flint import fmpq_mpoly

S = TypeVar("S", bound=np.generic)
Coefficients: TypeAlias = NDArray[np.object_]


def shape_of(polynomials: Sequence["fmpq_mpoly"]) -> tuple[int, ...]:
    """The number of coefficients along each letter."""
    return tuple(max(0, *map(int, degrees)) + 1 for degrees in zip(*(p.degrees() for p in polynomials), strict=True))


def bernstein(polynomials: Sequence["fmpq_mpoly"], box: Sequence[Bounds]) -> Coefficients:
    """Whole numbers in proportion to the coefficients: an axis for each letter, and a last one for the polynomials."""
    shape = shape_of(polynomials)
    array = np.zeros((*shape, len(polynomials)), object)
    scale = lcm(*(int(c.q) for polynomial in polynomials for c in polynomial.coeffs()))
    for at, polynomial in enumerate(polynomials):
        for powers, coefficient in polynomial.terms():
            array[*map(int, powers), at] = int((coefficient * scale).p)
    for axis, (size, (low, high)) in enumerate(zip(shape, box, strict=True)):
        check_time()
        array = np.moveaxis(np.tensordot(_from_powers(size - 1, low, high), array, (1, axis)), 0, axis)
    return array


def _from_powers(degree: int, low: Fraction, high: Fraction) -> Coefficients:
    """Coefficient i of xᵏ is the mean of the products of k numbers among i highs and degree − i lows."""
    from flint import fmpq_poly

    lows, highs = (fmpq_poly([1, to_flint(end)]) for end in (low, high))
    sums = (highs**i * lows ** (degree - i) for i in range(degree + 1))
    rows = [[from_flint(each[k]) / comb(degree, k) for k in range(degree + 1)] for each in sums]
    scale = lcm(*(entry.denominator for row in rows for entry in row))
    return np.array([[int(entry * scale) for entry in row] for row in rows], object)


def halves(array: NDArray[S], axis: int) -> list[NDArray[S]]:
    """De Casteljau's algorithm: the coefficients on the two halves of the box. Whole ones stay so, in proportion."""
    level, left, right = np.moveaxis(array, axis, 0), [], []
    divide = np.floor_divide if array.dtype == object else np.divide
    if array.dtype == object:
        level = np.multiply(level, 2 ** (len(level) - 1))
    while len(level):
        left.append(level[0])
        right.append(level[-1])
        level = divide(np.add(level[:-1], level[1:]), 2)
    return [np.stack(left, axis), np.stack(right[::-1], axis)]
