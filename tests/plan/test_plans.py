"""Every way to plan a sum-product gives what enumeration gives, on graphs denser than the random networks'."""

from itertools import product
from math import prod
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from symbn.numeric.arithmetic import Factor, expand
from symbn.numeric.evaluate import run
from symbn.numeric.integers import INTEGERS
from symbn.plan.regroup import regroup
from symbn.plan.reverse import reverse
from symbn.plan.search import Goal, greedy_plan, search
from symbn.plan.steps import pairwise, push_sums


@st.composite
def products(draw):
    scopes = draw(st.lists(st.lists(st.integers(0, 5), max_size=3, unique=True).map(tuple), max_size=12))
    sizes = {variable: draw(st.integers(2, 3)) for variable in sorted(set().union(*scopes))}
    random = Random(draw(st.integers(0, 99)))
    arrays = [[random.choice([0, 1, 7, 10**30]) for _ in range(prod(sizes[v] for v in scope))] for scope in scopes]
    factors = {
        slot: Factor(scope, np.array(entries, object).reshape([sizes[v] for v in scope]), 1)
        for slot, (scope, entries) in enumerate(zip(scopes, arrays, strict=True))
    }
    return scopes, sizes, factors, tuple(draw(st.permutations(list(sizes)))[: draw(st.integers(0, 2))])


def enumerated(factors, sizes, keep):
    table = np.zeros([sizes[variable] for variable in keep], object)
    for states in product(*map(range, sizes.values())):
        world = dict(zip(sizes, states, strict=True))
        table[tuple(world[v] for v in keep)] += prod(f.array[tuple(world[v] for v in f.scope)] for f in factors)
    return table.tolist()


def computed(plan, factors, sizes, keep):
    return expand(run(pairwise(plan, 0), factors, INTEGERS)[0], keep, sizes, {}).array.tolist()


@given(products(), st.sampled_from([None, 0, 40, 10_000]), st.randoms(use_true_random=False))
def test_any_order_merged_searched_or_regrouped(engine, case, merge, random):
    scopes, sizes, factors, keep = case
    hidden = [variable for variable in sizes if variable not in keep]
    random.shuffle(hidden)
    goal, lengths = Goal(scopes, sizes, keep, merge=merge), [100.0 * slot for slot in factors]
    plan = push_sums(scopes, sizes, hidden, merge=merge)
    plans = [
        plan,
        greedy_plan(goal, "min-fill", range(6), hidden[:2]),
        search(goal, plan, lengths, [1] * len(scopes), INTEGERS),
        regroup(pairwise(plan, 0), dict(enumerate(lengths)), dict.fromkeys(factors, 0.5), INTEGERS, 9, 0.001),
    ]
    expected = enumerated(factors.values(), sizes, keep)
    assert [computed(each, factors, sizes, keep) for each in plans] == [expected] * len(plans)


@given(products())
def test_an_adjoint_is_the_product_of_the_other_factors(case):
    scopes, sizes, factors, _ = case
    backward = reverse(push_sums(scopes, sizes, list(sizes)), list(factors))
    _, *adjoints = run(backward.plan, {**factors, backward.seed: Factor((), np.ones((), object), 1)}, INTEGERS)
    for slot, adjoint in zip(factors, adjoints, strict=True):
        others = [factor for other, factor in factors.items() if other != slot]
        assert expand(adjoint, scopes[slot], sizes, {}).array.tolist() == enumerated(others, sizes, scopes[slot])


def test_regrouping_a_chain_of_matrices_starts_from_the_vector():
    scopes, sizes = [(0, 1), (1, 2), (2,)], {0: 100, 1: 100, 2: 100}
    plan = pairwise(push_sums(scopes, sizes, [1, 2]))
    better = regroup(plan, dict.fromkeys(range(3), 10), dict.fromkeys(range(3), 1), INTEGERS, 0.2, 1)
    assert (plan.multiplications, better.multiplications) == (1_010_000, 20_000)
