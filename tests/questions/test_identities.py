"""Identities: each verdict against enumeration on random networks, and each rule against the values it must keep."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import symbn
from symbn.engine.problem import Problem
from symbn.graph.dag import Dag
from symbn.graph.separation import d_separated
from symbn.model.expressions import free_indices, run
from symbn.model.questions import Equation, Index, Sum
from symbn.model.sums import probability
from symbn.model.table import from_weights
from symbn.questions.checking.identity import compare_sides
from symbn.questions.checking.rewriting import _BY_ARCS, _rewritten, normal_form
from tests import algebra_oracle, strategies

ARCS = symbn.parse("B -> A <- E\nJ <- A -> M")
SEEDS = st.integers(0, 10**9).map(Random)


def redrawn(model, random, complete=False):
    """Positive tables of the test's own, on the same arcs or on all of them."""
    graph = Dag(tuple(tuple(range(v)) for v in range(len(model.sizes)))) if complete else model.graph
    shapes = [[model.sizes[v] for v in graph.family(child)] for child in range(len(graph))]
    weights = [np.array([random.randint(1, 9999) for _ in range(np.prod(shape))]).reshape(shape) for shape in shapes]
    return replace(model, graph=graph, tables=tuple(map(from_weights, weights)))


def agree(model, left, right):
    """In every row in which both are defined."""
    joints = {}
    for row in algebra_oracle.rows(model, free_indices(run("+", [left, right]))):
        try:
            if algebra_oracle.value(model, left, row, joints) != algebra_oracle.value(model, right, row, joints):
                return False
        except ZeroDivisionError:
            continue
    return True


def plausible(model, random):
    """A chain rule in any order, perhaps under a sum, from which some conditions are left out."""
    order = list(map(Index, random.sample(range(len(model.sizes)), random.randint(2, len(model.sizes)))))
    start = random.randrange(len(order))
    factors = [
        probability([order[at]], [each for each in order[:at] if random.random() < 0.75])
        for at in range(start, len(order))
    ]
    summed = tuple(each for each in order[start:-1] if random.random() < 0.4)
    left = probability([each for each in order[start:] if each not in summed], order[:start])
    return left, Sum(summed, run("*", factors)) if summed else run("*", factors)


@settings(max_examples=50)
@given(strategies.models(min_size=3, max_size=4, zeros=False), SEEDS)
def test_a_verdict_is_that_of_enumeration(model, random):
    sides = plausible(model, random)
    found = compare_sides(Problem(model, model), Equation(*sides))
    by_graph, always = (agree(redrawn(model, random, complete), *sides) for complete in (False, True))
    assert found.holds == ("always" if always else "graph" if by_graph else "numbers" if agree(model, *sides) else "no")
    assert found.proof in ("rules", "letters", "row", "rows")
    blank = replace(model, tables=(None,) * len(model.sizes))
    found = compare_sides(Problem(blank, blank), Equation(*sides))
    assert (found.holds == "no") == (not by_graph)
    if not by_graph:
        made, witness = found.counterexample.model, found.counterexample.witness
        assert all(
            set(ours) <= set(theirs) for ours, theirs in zip(made.graph.parents, model.graph.parents, strict=True)
        )
        made = replace(made, tables=tuple(a or b for a, b in zip(made.tables, model.tables, strict=True)))
        assert witness.left == algebra_oracle.value(made, sides[0], witness.row, {}) != witness.right


@settings(max_examples=15)
@given(strategies.models(min_size=3, max_size=3), SEEDS)
def test_a_rule_keeps_the_value_and_a_normal_form_has_only_one(model, random):
    model, goal = redrawn(model, random), algebra_oracle.formula(model, random, 2)
    form = first = algebra_oracle.formula(model, random, 2)
    for _ in range(2):
        links = [link for link in _rewritten(model, form, goal, (), set()) if link.form != form]
        for link in links:
            causal = "actions=((" in repr(form)
            assert agree(redrawn(model, random, link.rule not in _BY_ARCS and not causal), form, link.form), link.rule
            assert all(d_separated(model.graph, s.left, s.right, s.given) for s in link.separations if not causal)
        form = random.choice(links).form if links else form
    if not agree(model, first, goal):
        assert normal_form(model, first) != normal_form(model, goal)


@pytest.mark.parametrize(
    ("text", "holds", "proof", "words"),
    [
        ("P(J | A, B) = P(J | A)", "graph", "rules", "J ⊥ B | A"),
        ("P(B, E) = P(B)P(E)", "graph", "rules", "chain rule"),
        ("P(B | j, m) = α P(B) Σ_e P(e) Σ_a P(a | B, e) P(j | a) P(m | a)", "graph", "rules", "E ⊥ B"),
        ("P(B | j, m) = α P(B) Σ_e Σ_a P(a | B, e) P(j | a) P(m | a)", "no", "tables", "P(e) "),
        (r"P(b \mid j) \propto P(j \mid b) P(b)", "always", "rules", "Bayes"),
        ("P(b | j) = α P(j | b)", "no", "tables", "α P(j | b)"),
        ("P(j | a) = Σ_m P(m, a, j) / Σ_{m, j'} P(m, a, j')", "always", "rules", "definition of conditioning"),
        ("P(A) = P(A | B) P(B) + P(A | ¬B) P(¬B)", "always", "rules", "cases"),
        ("P(b | j) = P(j | b) P(b) / (P(j | b) P(b) + P(j | ¬b) P(¬b))", "always", "rules", "cases"),
        ("P(a or b or j) = 1 - P(¬a, ¬b, ¬j)", "always", "rules", "complement"),
        ("P(a or b or j) = P(a) + P(b) + P(j) - P(a,b) - P(a,j) - P(b,j) + P(a,b,j)", "always", "rules", "inclusion"),
        ("P(a xor b) = P(a) + P(b) - 2 P(a, b)", "always", "letters", "No chain of rules"),
        ("P(b xor e) = P(b) + P(e) - 2 P(b) P(e)", "graph", "letters", "each entry"),
        ("Σ_a P(a | B) = 1", "always", "rules", "Sum out"),
        ("P(J | do(A)) = P(J | A)", "graph", "rules", "rule 2"),
        ("P(B | do(A)) = P(B | A)", "no", "tables", "differ"),
        ("E[J | A, B] = E[J | A]", "graph", "rules", "J ⊥ B | A"),
        ("J ⊥ M ⊥ B | A", "graph", "rules", "d-separation"),
        ("B ⊥ E ⊥ J", "no", "tables", "1/8"),
    ],
)
def test_identities_need_no_tables(text, holds, proof, words):
    answer = ARCS.ask(text)
    assert (answer.holds, answer.proof, bool(answer)) == (holds, proof, holds != "no")
    assert words in str(answer.derive())
    assert ARCS.ask(answer.question).json() == answer.json()


def test_numbers_are_not_mistaken_for_the_graph():
    same = "P(Y | X) = 0.001; P(Y | ~X) = 0.001"
    assert symbn.parse(f"P(X) = 0.5; {same}").identity("P(Y | X)", "P(Y)").holds == "numbers"
    assert symbn.parse(f"W -> X; {same}").identity("P(Y | W)", "P(Y)").json()["proof"] == "letters"
    assert not symbn.parse(f"P(X) = 0.5; P(W) = 0.5; {same}").ask("X ⊥ Y ⊥ W")
    assert symbn.load("burglary").identity("P(B | j)", "P(B, j)", proportional=True).holds == "always"


def test_an_effect_with_hidden_causes():
    net = symbn.parse("X -> M -> Y\nX <-> Y")
    assert net.ask("P(y | do(x)) = Σ_m P(m | x) Σ_x' P(y | m, x') P(x')").holds == "graph"
    assert symbn.parse("X -> Y\nX <-> Y").ask("P(Y | do(X)) = P(Y | X)").holds == "no"


def test_an_unproven_verdict_says_so():
    net = symbn.parse("A: 1..7; B: 1..7; C: 1..7\nA -> B -> C")
    answer = net.ask("P(A = 1 or C = 1 | B) = 1 - P(A != 1 | B) P(C != 1 | B)")
    assert (answer.holds, answer.proof) == ("graph", "random")
    assert "not proven" in str(answer)


def test_rules_prove_what_has_too_many_rows():
    net = symbn.parse(" -> ".join(f"X{n}" for n in range(30)))
    joint, factors = f"P({', '.join(net.variables)})", " ".join(f"P(X{n + 1} | X{n})" for n in range(29))
    assert net.identity(joint, f"P(X0) {factors}").proof == "rules"
    assert net.identity(joint, f"P(X1) {factors}").holds == "no"


@pytest.mark.parametrize(
    ("arcs", "question", "joint"),
    [("x -> z -> y", "x _|_ y", "1/2"), ("x <- z -> y", "x _|_ y", "1/2"), ("x -> z <- y", "x _|_ y | z", "0")],
)
def test_an_open_path_gets_tables_in_which_the_ends_are_dependent(arcs, question, joint):
    working = " ".join(str(symbn.parse(arcs).derive(question)).split())
    assert "It can fail" in working
    assert f") = {joint} " in working
    assert f"= {Fraction(1, 4)} = 0.25" in working


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(b) = 0.3", "write =="),
        ("P(b | j) = α 0.3", "vary with B"),
        ("P(b | j) = α P(j | b) (1 - P(¬b))", "vary with B"),
        ("P(a | b, ¬b) = P(a)", "every row"),
        ("B ⊥ E ⊥ B", "different variables"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(symbn.SymbnError, match=words):
        ARCS.ask(text)
