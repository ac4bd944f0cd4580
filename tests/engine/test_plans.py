"""Every way to plan a sum-product gives what enumeration gives, on graphs denser than the random networks'."""

from itertools import product
from math import prod
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import symbn
from benchmarks import generated
from symbn.engine.numeric.arithmetic import Factor, expand
from symbn.engine.numeric.evaluate import evaluate, run
from symbn.engine.numeric.floats import FLOATS
from symbn.engine.numeric.integers import INTEGERS
from symbn.engine.numeric.resources import Resources
from symbn.engine.plan.cost import predict
from symbn.engine.plan.regroup import regroup
from symbn.engine.plan.relevance import select
from symbn.engine.plan.reverse import marginals, reverse
from symbn.engine.plan.search import Contraction, greedy_plan, junction_tree, network_order, search
from symbn.engine.plan.slicing import Slicing, slice_to_fit
from symbn.engine.plan.steps import pairwise, push_sums
from symbn.engine.plan.zeros import possible_states
from tests import oracle, strategies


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
    goal, lengths = Contraction(scopes, sizes, keep, merge=merge), [100.0 * slot for slot in factors]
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


@given(products())
def test_a_max_marginal_is_the_best_world_with_each_state_however_many_workers_there_are(monkeypatch, case):
    monkeypatch.setattr("symbn.engine.numeric.evaluate._SECONDS_WORTH_SHARING", 0)
    scopes, sizes, factors, _ = case
    variables = list(sizes)
    worlds = enumerated(factors.values(), sizes, variables)
    plan = marginals(push_sums(scopes, sizes, variables, variables), variables, maximise=True)
    best, *beliefs = evaluate(plan, factors, INTEGERS, Resources(memory=10**9, jobs=4))
    assert best.array.item() == np.array(worlds, object).max()
    for axis, belief in enumerate(beliefs):
        assert belief.array.tolist() == [np.max(part) for part in np.moveaxis(np.array(worlds, object), axis, 0)]


def cost(scopes, size, hidden, maximised=()):
    plan = pairwise(push_sums(scopes, dict.fromkeys(set().union(*scopes), size), hidden, maximised))
    return plan, predict(plan, dict.fromkeys(plan.inputs, 0), FLOATS)


def test_the_memory_of_a_chain_does_not_grow_with_its_length():
    short, long = (cost([(at, at + 1) for at in range(n)], 10, range(n))[1].memory for n in (5, 50))
    assert short == long


def test_a_maximum_is_charged_for_its_whole_product_and_a_sum_is_not():
    (_, summing), (_, maximising) = (cost([(0, 1), (1, 2)], 100, [1], maximised) for maximised in ([], [1]))
    assert summing.memory < 8 * 100**3 <= maximising.memory


def test_a_sliced_plan_has_a_part_for_each_setting_of_the_sliced_variables():
    plan, whole = cost([(a, b) for a in range(5) for b in range(a)], 3, range(5))
    sliced = slice_to_fit(Slicing(plan, (), 1, whole), dict.fromkeys(plan.inputs, 0), FLOATS, 10**9, 10)
    assert (len(sliced.variables), sliced.parts) == (3, 27)


def test_what_a_zero_rules_out_travels_against_the_arcs_and_along_them():
    copies = "".join(f"P({child} | {parent}):\nT: 1\nF: 0\n" for parent, child in ["AB", "BC", "CD", "AF"])
    model = symbn.parse(f"P(A) = 0.5\n{copies}").model
    selection = select(model, (), {model.positions["D"]: (1,)}, "nothing")
    assert possible_states(selection) == dict.fromkeys(range(5), (1,))


def test_one_order_for_the_network_serves_any_question_as_enumeration_does(monkeypatch):
    monkeypatch.setattr("symbn.engine.plan.rewrite.greedy_plan", None)
    network, random = symbn.parse(generated.grid(3)), Random(0)
    worlds = oracle.joint(network.model)
    for count in [0, 1, 2, 4] * 5:
        asked, *seen = random.sample(range(9), count + 1)
        states = {variable: random.randrange(2) for variable in seen}
        agreeing = {world: p for world, p in worlds.items() if all(world[v] == states[v] for v in seen)}
        expected = sum(p for world, p in agreeing.items() if not world[asked]) / sum(agreeing.values())
        name, given = network.variables[asked], network.model.labels(states.items())
        assert network.posterior(name, given)["T"] == network.marginals(given)[name]["T"] == expected


@given(strategies.models(min_size=4, max_size=9))
def test_no_variable_widens_the_networks_own_order_by_being_kept(model):
    cliques = [{variable, *others} for variable, others in junction_tree(model.graph, model.sizes).cliques.items()]
    for kept in range(len(model.sizes)):
        *order, last = network_order(model.graph, model.sizes, (kept,))
        plan = push_sums(model.families, dict(enumerate(model.sizes)), order)
        assert last == kept
        assert all(any(clique >= {*step.scope, *step.eliminated} for clique in cliques) for step in plan.steps)
