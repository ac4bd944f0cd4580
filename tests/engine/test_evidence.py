from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import symbn
from benchmarks import generated
from symbn.engine.evidence import can_happen, is_possible
from symbn.engine.numeric.resources import Resources
from symbn.engine.plan.relevance import select
from symbn.engine.plan.world import fits_likely_world
from symbn.model.table import from_weights
from tests import oracle, strategies

LAMP = "P(Coin) = 0.5; P(Other) = 0.5; P(Power) = 0.5; P(Lamp | Power) = 0.9; P(Lamp | ~Power) = 0"
UNDEFINED = "P(A) = 1\nB: x, y\nP(B | A):\n T: 0.5, 0.5\n F: 0, 0"


@given(data=st.data())
def test_an_event_can_happen_exactly_when_enumeration_finds_a_world(engine, data):
    model = data.draw(strategies.models(min_size=3))
    event = data.draw(st.one_of(strategies.observations(model, 4), strategies.events(model)))
    assert can_happen(model, event) == (oracle.probability(model, event) > 0)


@given(strategies.models(min_size=4), st.integers(0, 999))
def test_any_tables_allow_a_world_exactly_when_enumeration_finds_one(model, seed):
    """The zeros fall anywhere, whole rows included, and later rounds meet what earlier ones left behind."""
    random, everything = np.random.default_rng(seed), range(len(model.sizes))
    weights = [(random.random(table.shape) < 0.6).astype(int) for table in model.tables]
    model = replace(model, tables=tuple(map(from_weights, weights)))
    for _ in range(6):
        tables = [variable for variable in everything if random.random() < 0.8]
        drawn = {v: sorted(set(random.integers(model.sizes[v], size=2).tolist())) for v in everything}
        states = {variable: tuple(left) for variable, left in drawn.items() if random.random() < 0.4}
        worlds = product(*(states.get(variable, range(model.sizes[variable])) for variable in everything))
        expected = any(all(weights[t][tuple(world[v] for v in model.families[t])] for t in tables) for world in worlds)
        assert is_possible(select(model, (), states, "nothing"), tables, Resources()) == expected


def test_the_likely_world_takes_evidence_that_its_own_states_allow():
    model = symbn.parse("P(A) = 0.2; P(B | A) = 0.5; P(B | ~A) = 0; P(C | B) = 0.9; P(C | ~B) = 0.1").model
    assert fits_likely_world(model, (0, 1, 2), {2: (0,)})
    assert not fits_likely_world(model, (0, 1, 2), {1: (0,)})
    assert fits_likely_world(model, (0, 1, 2), {0: (0,), 1: (0,)})


@pytest.mark.parametrize("exact", [True, False])
def test_impossible_evidence_far_from_the_question_names_only_the_conflict(exact):
    with pytest.raises(symbn.ImpossibleEvidenceError, match="zero: Lamp = T and Power = F cannot happen together"):
        symbn.parse(LAMP).ask("P(Coin | Lamp, Other, ~Power)", exact=exact)


def test_a_row_of_zeros_is_allowed_only_while_it_is_impossible():
    network = symbn.parse(UNDEFINED)
    assert network.ask("P(x)").value == Fraction(1, 2)
    for question in "P(x | do(~A))", "P(x) with P(A) = 0.5", "P(x) in terms of P(A)", "diff(P(x), P(A))":
        with pytest.raises(symbn.SymbnError, match=r"P\(B \| A = F\) is all zero"):
            network.ask(question)
    with pytest.raises(symbn.SymbnError, match="all zero"):
        symbn.parse(UNDEFINED.replace("P(A) = 1", "P(A) = 0.9"))


def test_a_long_chain_equals_the_forward_recursion():
    network, belief = symbn.parse(generated.chain(5000)), Fraction(1)
    for table in network.model.tables[1:]:
        belief = belief * table[0, 0] + (1 - belief) * table[1, 0]
    assert network.posterior("X4999", {"X0": True})["T"] == belief
    assert len(network.ask("P(X4999 | X0)").json()["value"]) > 10_000


def test_two_thousand_observed_children_equal_the_product_of_their_odds():
    network = symbn.parse(generated.star(2001))
    prior, *children = network.model.tables
    odds = prior[(0,)] / prior[(1,)]
    for table in children:
        odds *= table[0, 0] / table[1, 0]
    assert network.posterior("X0", dict.fromkeys(network.variables[1:], True))["T"] == odds / (1 + odds)


def test_a_long_disjunction_is_the_complement_of_one_conjunction():
    network = symbn.parse(generated.polytree(300))
    names = network.variables[::2]
    assert network.probability(" or ".join(names)).value == 1 - network.probability(dict.fromkeys(names, False)).value


def test_a_joint_over_seventy_variables_is_refused():
    network = symbn.parse(generated.chain(70))
    with pytest.raises(symbn.LimitError, match="70 variables"):
        network.posterior(network.variables)
