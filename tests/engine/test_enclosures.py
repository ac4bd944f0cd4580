"""The bounds of floats hold the exact value: whole, in slices, and where the roundings all lean one way."""

import operator
from fractions import Fraction
from math import frexp, prod
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbn.algebra.interval import Interval, UndecidedError
from symbn.engine.numeric import evaluate as evaluator
from symbn.engine.numeric.arithmetic import Factor, FloatScale, add, expand
from symbn.engine.numeric.evaluate import evaluate
from symbn.engine.numeric.floats import FLOATS
from symbn.engine.numeric.integers import INTEGERS
from symbn.engine.numeric.resources import Resources
from symbn.engine.plan.reverse import reverse
from symbn.engine.plan.steps import Step, push_sums
from tests.engine.test_plans import enumerated, products

LOST = 0.99 * 2.0**-53
"""Added to 1, it leaves 1."""


def floats(scope, entries, exponent=0):
    """A factor that is exactly these floats times 2^exponent."""
    array = np.array(entries, float)
    low, high = frexp(array.min(where=array > 0, initial=1))[1] - 1, frexp(array.max(initial=1))[1]
    return Factor(scope, array, FloatScale(exponent, low, high, 0))


def assert_encloses(factor, expected, over=None):
    for interval, value in zip(
        FLOATS.quotients(factor, over) if over else FLOATS.entries(factor), expected, strict=True
    ):
        low, high = map(Fraction, interval.ends)
        assert low <= value <= high
        assert high - low <= value / 10**10


def test_a_long_sum_that_loses_every_term():
    factor = floats((0, 1), [[1, 1]] + [[LOST, LOST]] * 2000)
    total, exact = FLOATS.combine(Step(1, (0,), (0,), (1,), 4002), [factor]), 1 + 2000 * Fraction(LOST)
    assert_encloses(total, [exact] * 2)
    assert_encloses(floats((1,), [1, 1]), [1 / exact] * 2, over=total)


def test_slices_that_are_all_lost_in_the_first():
    total = floats((), 1)
    for _ in range(200):
        total = add(total, floats((), LOST * 2**40, -40), FLOATS)
    assert_encloses(total, [1 + 200 * Fraction(LOST)])


@pytest.mark.parametrize("at_once", [2, 30])
def test_a_long_product_that_always_rounds_down(at_once):
    """Near 1.49, a step up of 2⁻⁵² should add 1.49 units in the last place, and adds 1."""
    total, step = floats((), 1.49), floats((), 1 + 2.0**-52)
    for _ in range(20):
        total = FLOATS.combine(Step(99, tuple(range(at_once)), (), (), 1), [total, *[step] * (at_once - 1)])
    assert_encloses(total, [Fraction(1.49) * (1 + Fraction(1, 2**52)) ** (20 * (at_once - 1))])


@given(st.lists(st.tuples(st.integers(-700, 700), st.integers(-30, 30)), min_size=2, max_size=8))
def test_products_far_outside_the_range_of_floats(powers):
    rows = [[1.1 * 2.0**power, 1.7 * 2.0 ** (power + apart)] for power, apart in powers]
    total = floats((0,), rows[0])
    for row in rows[1:]:
        total = FLOATS.combine(Step(2, (0, 1), (), (0,), 2), [total, floats((0,), row)])
    assert_encloses(total, [prod(map(Fraction, column)) for column in zip(*rows, strict=True)])


def test_entries_too_far_apart_for_one_scale_are_not_taken_for_zero():
    wide = floats((0,), [2.0**-600, 2.0**600])
    with pytest.raises(UndecidedError):
        FLOATS.combine(Step(2, (0, 1), (), (0,), 2), [wide, wide])
    with pytest.raises(UndecidedError):
        add(floats((0,), [1, 0]), floats((0,), [0, 1], -1200), FLOATS)


@given(products(), st.integers(2, 300))
def test_sliced_totals_and_adjoints_count_each_world_once(monkeypatch, case, jobs):
    monkeypatch.setattr(evaluator, "_SECONDS_WORTH_SHARING", 0)
    scopes, sizes, factors, _ = case
    random, resources = Random(jobs), Resources(memory=10**9, jobs=jobs)
    whole = {slot: Factor(f.scope, np.array(f.array % 97, object), f.scale) for slot, f in factors.items()}
    backward = reverse(push_sums(scopes, sizes, random.sample(list(sizes), len(sizes))), list(whole))
    inputs = {**whole, backward.seed: Factor((), np.ones((), object), 1)}
    exact = evaluate(backward.plan, inputs, INTEGERS, resources)
    rough = evaluate(backward.plan, {s: floats(f.scope, f.array) for s, f in inputs.items()}, FLOATS, resources)
    for slot, scope, ours, theirs in zip([None, *whole], [(), *scopes], exact, rough, strict=True):
        expected = np.ravel(enumerated([f for s, f in whole.items() if s != slot], sizes, scope)).tolist()
        assert INTEGERS.entries(expand(ours, scope, sizes, {})) == expected
        assert_encloses(expand(theirs, scope, sizes, {}), expected)


@st.composite
def members(draw):
    """A wide interval, which may hold 0, and one of its ends or a number between them."""
    low, high = sorted(draw(st.tuples(*[st.integers(-40, 40)] * 2)))
    share = draw(st.sampled_from([0, Fraction(1, 3), 1]))
    return Interval(low / 7, high / 7), Fraction(low / 7) * (1 - share) + Fraction(high / 7) * share


ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
ARITHMETIC += [lambda x, _: -x, lambda x, _: abs(x), lambda x, _: x**3, lambda x, _: x**-2, lambda x, _: 1 - x]
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ge, operator.gt, lambda x, _: bool(x)]


@given(members(), members())
def test_what_is_said_of_wide_intervals_holds_for_all_their_members(first, second):
    (left, a), (right, b) = first, second
    for operation in ARITHMETIC + COMPARISONS:
        try:
            found = operation(left, right)
        except (UndecidedError, ZeroDivisionError):
            assert left.low <= 0 <= left.high or right.low <= 0 <= right.high or operation in COMPARISONS
            continue
        if operation in COMPARISONS:
            assert found == operation(a, b)
        else:
            assert Fraction(found.low) <= operation(a, b) <= Fraction(found.high)


def test_intervals_that_touch_are_not_ordered():
    for left, right in (Interval(0, 1), Interval(1, 2)), (Interval(1, 2), Interval(0, 1)):
        with pytest.raises(UndecidedError):
            assert left < right


def test_a_float_is_handed_over_only_within_its_stated_accuracy():
    assert Interval(1, 1 + 1e-10).as_float() == pytest.approx(1, rel=1e-10)
    with pytest.raises(UndecidedError):
        Interval(1, 1 + 1e-8).as_float()
