"""The working of d-separation, independence, MPE, MAP, junction trees and rebuilding."""

from typing import get_args

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.engine.problem import Problem, Settings
from symbn.errors import ImpossibleEvidenceError
from symbn.model import questions as q
from symbn.questions.answer import Answer
from symbn.questions.jointree import Jointree
from symbn.questions.most_probable import MostProbable, MostProbableExplanation
from symbn.questions.structure import Independence, Rebuild, Separator
from symbn.working.style import NotationName
from tests import strategies
from tests.questions.test_probability import questions

LADDER = "\n".join(f"{a}{n} -> {b}{n + 1}" for n in range(30) for a in "AB" for b in "AB")
CHAIN = "P(X0) = 0.4\n" + "".join(f"P(X{n + 1} | X{n}):\nT: 0.9\nF: 0.2\n" for n in range(99))


def text(network, question):
    net = symbn.parse(network) if "->" in network or "=" in network else symbn.load(network)
    return " ".join(net.derive(question).text().split())


@pytest.mark.parametrize(
    ("network", "question", "expected"),
    [
        ("burglary", "B _|_ E | J", "B → A ← E collider open: its descendant J is given"),
        ("burglary", "B _|_ E", "collider blocked: neither A nor a descendant is given"),
        ("burglary", "J _|_ M | A", "J ← A → M fork blocked: A is given"),
        ("burglary", "B _|_ M", "Not guaranteed independent: the path B → A → M is open."),
        ("burglary", "B, J _|_ B", "B is on both sides"),
        ("burglary", "B _|_ E | B", "Guaranteed independent"),
        (LADDER, "A0 _|_ A30 | A9, B9", "whose middle is given: A₉ and B₉."),
        (LADDER, "A0 _|_ A30 | A9", "one open path is enough"),
        (LADDER, "separator(A0, A30)", "at least 2 variables are needed"),
        ("burglary", "separator(B, A)", "the arc B → A cannot be blocked"),
        ("burglary", "separator({B, J}, E)", "but given those B → A ← E is open"),
        ("burglary", "blanket(B)", "other parents: E."),
        ("burglary", "independent(B, E | a)", "P(b, e | a) = 950/1258221"),
        ("burglary", "MPE(J, M) order min-fill", "max(0.95 × 0.9 × 0.7, 0.05 × 0.05 × 0.01) = 0.5985 a"),
        ("burglary", "MAP(B, E | J, M) order min-fill", "The arg max of f₂ at ¬e is ¬b."),
        (CHAIN, "MPE(X99)", "The factors' tables are left out, and so are the last 59 steps."),
        (CHAIN, "MAP(X0 | X30) order min-fill", "Sum out 29 variables in turn."),
        (CHAIN, "P(X0 | X99) using jointree", "The 196 messages are left out"),
        ("P(A) = 1/2", "MPE()", "A tie: 2 assignments"),
        ("A -> B -> C -> E; A -> D -> E", "jointree()", "A B — D {A, B, D}"),
        ("burglary", "P(B | J, M) using jointree", "μ_{3 → 1}(A) = ψ₃(A) μ_{2 → 3}(A) a 0.7 × 0.9 = 0.63"),
        ("burglary", "rebuild(M, J, A, B, E)", "E ⊥ B | A is not guaranteed: E → A ← B is open."),
    ],
    ids=lambda value: value[:24],
)
def test_the_working_gives_its_reasons(network, question, expected):
    assert expected in text(network, question)


def test_the_working_says_when_floats_ruled_states_out(monkeypatch):
    monkeypatch.setattr("symbn.questions.most_probable.maximising._CELLS_NOT_WORTH_SCREENING", 0)
    assert "proven error bound" in text("burglary", "MPE(J, M) order min-fill")


def queries(model):
    some, any_ = strategies.variables(model, 1, 2), strategies.variables(model, 0, 2)
    evidence = strategies.evidence(model)
    plain = st.one_of(
        st.builds(q.Separation, some, some, any_),
        st.builds(Separator, some, some),
        st.builds(Independence, some, some, evidence, any_),
        st.builds(MostProbable, some, evidence, st.just(())),
        st.builds(MostProbableExplanation, st.none(), evidence, st.just(())),
        st.just(Jointree()),
        st.permutations(range(len(model.names))).map(tuple).map(Rebuild),
    )
    propagated = questions(model) | evidence.map(q.Marginals)
    return plain.map(q.Query) | propagated.map(lambda question: q.Query(question, q.Clauses(method="jointree")))


@hypothesis.settings(max_examples=hypothesis.settings.default.max_examples // 2)
@given(data=st.data())
def test_every_derivation_is_written_and_drawn_in_every_notation(data):
    model = data.draw(strategies.models(awkward=data.draw(st.booleans())))
    query, how = data.draw(queries(model)), Settings(exact=data.draw(st.booleans()), working=True)
    try:
        answer = Answer.to(Problem(model, model, {}, query.clauses, how), query.question)
    except ImpossibleEvidenceError:
        return
    report = answer.report(notation=data.draw(st.sampled_from(get_args(NotationName))))
    assert "<svg" in report.html()
    assert " dependent" not in report.text()
    assert answer.json()["question"]
