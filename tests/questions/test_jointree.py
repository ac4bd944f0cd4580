import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.engine.problem import Problem, Settings
from symbn.errors import ImpossibleEvidenceError
from symbn.model.questions import Clauses, Marginals, Probability
from symbn.questions.jointree.propagation import propagate
from tests import oracle, strategies
from tests.questions.test_probability import assert_agree, expected_values, questions


def problems(model, settings):
    orders = st.none() | strategies.variables(model, 1) | st.just("min-weight")
    return orders.map(lambda order: Problem(model, model, {}, Clauses(order=order, method="jointree"), settings))


@pytest.mark.parametrize(("settings", "whole"), [(Settings(working=True), True), (Settings(exact=False), False)])
@hypothesis.settings(max_examples=hypothesis.settings.default.max_examples // 3)
@given(data=st.data())
def test_any_probability_equals_enumeration(settings, whole, data):
    model = data.draw(strategies.models())
    question, problem = data.draw(questions(model)), data.draw(problems(model, settings))
    expected = expected_values(model, question)
    with pytest.MonkeyPatch.context() as patch:
        if not whole:
            patch.setattr("symbn.questions.jointree.construction._SMALL_NETWORK", 0)
            patch.setattr("symbn.engine.plan.steps.SMALL_PRODUCT", 0)
        if all(value is None for value in expected):
            with pytest.raises(ImpossibleEvidenceError):
                propagate(problem, question)
        else:
            assert_agree(propagate(problem, question).answer.values, expected)


@hypothesis.settings(max_examples=hypothesis.settings.default.max_examples // 3)
@given(data=st.data())
def test_all_marginals_equal_enumeration(data):
    model = data.draw(strategies.models())
    evidence = data.draw(strategies.evidence(model).filter(lambda event: oracle.probability(model, event)))
    found = propagate(data.draw(problems(model, Settings())), Marginals(evidence)).answer.values
    assert found == {v: expected_values(model, Probability(over=(v,), given=evidence)) for v in range(len(model.names))}


def test_the_order_decides_the_cliques():
    net = symbn.parse("A -> B -> C -> D")
    assert (net.ask("jointree()").cliques, net.ask("jointree()").width) == ([["A", "B"], ["B", "C"], ["C", "D"]], 1)
    answer = net.ask("jointree() order B, C")
    assert (answer.cliques, answer.separators) == ([["A", "B", "C"], ["A", "C", "D"]], [["A", "C"]])


@pytest.mark.parametrize("question", ["P(b | J, M) with P(B) = x", "P(b, not e, a, j, m)", "P(J, M | B = *)"])
def test_letters_and_long_events_agree_with_elimination(question):
    net = symbn.load("burglary")
    assert net.ask(f"{question} using jointree").rows == net.ask(question).rows


def test_without_tables_there_are_messages_but_no_value():
    answer = symbn.parse("A -> B -> C").ask("P(A | c) using jointree")
    assert answer.value is None
    assert "μ_{2 → 1}(B) = ψ₂(B)" in str(answer)


def test_the_working_comes_before_the_answer_and_its_chart():
    report = symbn.load("sprinkler").derive("P(R | W) with P(C) = p using jointree")
    kinds = [type(block).__name__ for block in report.write(True).blocks]
    assert kinds[-3:] == ["NumberedStep", "Conclusion", "Figure"]


def test_an_answer_without_tables_shows_its_small_triangulation():
    assert "adding A — B" in str(symbn.parse("A -> C; B -> C").ask("P(A | C) using jointree"))
