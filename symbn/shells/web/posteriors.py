"""The page's picture: its nodes, their bars, and the evidence that it shares with the question."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from symbn.algebra.scalar import Numeric, Scalar, decimal_text
from symbn.api.arguments import event_of
from symbn.api.pictures import from_marginals
from symbn.catalogue import DISTRIBUTION, EVIDENCE, FORMULA, INTERVENTIONS, arguments, form_of
from symbn.collector import uncollected
from symbn.document.figures import Graph, NodeBar, Vertex
from symbn.engine.posing import pose
from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.graph.dag import reachable
from symbn.language.questions import read_query
from symbn.language.spelling import query_text
from symbn.language.time import unrolled_for
from symbn.model import questions as q
from symbn.model.events import ALWAYS, Event, Is, all_of, conjuncts, variables_of
from symbn.model.expressions import leaves
from symbn.model.model import Model
from symbn.model.names import find_variable
from symbn.model.spelling import event_text, settings_text, unknown_text
from symbn.questions import dispatch
from symbn.shells.web.state import PageState
from symbn.working.pictures import network_picture

Q = TypeVar("Q", bound=q.Question)
# The picture is laid out once, with room for any rounded probability or range, and the page then only moves its bars.
_WIDEST_NUMBER, _WIDEST_RANGE = "0.0000000", "0.0000–0.0000"


class _Given(NamedTuple):
    """A question's conditions: the states that are `seen` in the picture, and the `rest` of its evidence."""

    model: Model
    seen: Mapping[str, str]
    rest: Event = ALWAYS
    actions: q.Actions = ()
    clauses: q.Clauses = q.NO_CLAUSES

    @property
    def event(self) -> Event:
        return all_of([event_of(self.model, self.seen), self.rest])

    @property
    def words(self) -> list[str]:
        """What a click cannot change."""
        model, changes = self.model, self.clauses.changes
        return [
            *([event_text(model, self.rest)] if self.rest != ALWAYS else []),
            *([f"do({settings_text(model, self.actions)})"] if self.actions else []),
            *(f"with {unknown_text(model, u)} = {query_text(model, q.Query(value))}" for u, value in changes),
        ]


def cards(model: Model) -> Graph:
    """The picture, whose first nodes are the variables, in order."""
    if model.facts:
        plain = Graph(tuple(Vertex(name, cell=divmod(at, 2)) for at, name in enumerate(model.names)), ())
    else:
        plain = network_picture(model)
    widest = _WIDEST_RANGE if model.facts else _WIDEST_NUMBER
    nodes = [
        node._replace(bars=tuple(NodeBar(state, 0, widest) for state in variable.states))
        for node, variable in zip(plain.nodes, model.variables, strict=False)
    ]
    return plain._replace(nodes=(*nodes, *plain.nodes[len(nodes) :]))


@uncollected()
def posteriors(page: PageState, seconds: float) -> dict[str, object]:
    """The evidence, and the bars or why there are none."""
    model = page.model
    given = _Given(model, page.observed or {})
    if page.observed is None:
        with suppress(SymbnError):
            given = _conditions(model, page.question)
    shown: dict[str, object] = {"observed": list(given.seen.items()), "also": given.words}
    try:
        problem = pose(given.model, given.clauses, page.settings(seconds)._replace(working=False))
        return shown | (_ranges(problem, given) if model.facts else _bars(problem, given, model.names))
    except SymbnError as error:
        return shown | {"notes": [f"No bars: {error.cause}."]}


def with_evidence(page: PageState) -> dict[str, object]:
    """The question with its observations changed by the clicks, and all else kept.

    Where it has no place for evidence, the picture keeps them as `observed`, and has a posterior to ask `instead`.
    """

    def after_clicks(before: Mapping[str, str]) -> dict[str, str]:
        merged = {**(before if page.observed is None else page.observed), **page.clicked}
        return {name: state for name, state in merged.items() if state is not None}

    model = page.model
    with suppress(SymbnError):
        asked = unrolled_for(model, page.question, model.names[-1])
        query = read_query(asked, page.question)
        if (holder := _holder(query.question)) is not None:
            own, rest = _apart(model, asked, holder)
            seen = after_clicks(asked.labels(own.items()))
            clicked = {find_variable(asked, name) for name in seen}
            kept = [part for part in rest if not (isinstance(part, Is) and part.variable in clicked)]
            changed = replace(holder, given=all_of([event_of(asked, seen), *kept]))
            if isinstance(changed, q.Probability):
                changed = replace(changed, each=tuple(v for v in changed.each if v not in clicked))
            question = changed if holder is query.question else _around(query.question, holder, changed)
            return {"question": query_text(asked, replace(query, question=question))}
    seen = after_clicks({})
    over = tuple(v for v, name in enumerate(model.names) if name not in seen)[:1] or (0,)
    instead = q.Query(q.Probability(over=over, given=event_of(model, seen)))
    return {"observed": list(seen.items()), "instead": query_text(model, instead)}


def _holder(question: q.Question) -> q.Question | None:
    """The question or, as in sensitivity(P(…)), its only probability. Other evidence would spoil a claim."""
    if form_of(question).takes(EVIDENCE):
        return question
    parts = [question.of] if isinstance(question, q.EachAction) else arguments(question, FORMULA)
    inner = [part for part in (*parts, *arguments(question, DISTRIBUTION)) if any(leaves(part))]
    is_only = len(inner) == 1 and isinstance(inner[0], q.Probability) and not isinstance(question, q.Claim)
    return inner[0] if is_only else None


def _around(question: Q, old: q.Question, new: q.Question) -> Q:
    return replace(question, **{name: new for name in question.__struct_fields__ if getattr(question, name) is old})


def _apart(pictured: Model, asked: Model, holder: q.Question) -> tuple[dict[int, int], list[Event]]:
    """The evidence that is one state of a variable in the picture, and the rest."""
    seen: dict[int, int] = {}
    rest = []
    for part in conjuncts(all_of(arguments(holder, EVIDENCE))):
        match part:
            case Is(variable, (state,)) if variable not in seen and asked.names[variable] in pictured.positions:
                seen[variable] = state
            case _:
                rest.append(part)
    return seen, rest


def _conditions(model: Model, question: str) -> _Given:
    asked = unrolled_for(model, question, model.names[-1])
    query = read_query(asked, question)
    clauses = q.Clauses(query.clauses.changes, equal_shares=query.clauses.equal_shares)
    # The slice inf has no tables, so it has no place among the bars.
    if (holder := _holder(query.question)) is None or (model.template and None in asked.tables):
        return _Given(model, {}, clauses=q.NO_CLAUSES if model.template else clauses)
    seen, rest = _apart(model, asked, holder)
    actions = tuple(pair for pairs in arguments(holder, INTERVENTIONS) for pair in pairs if pair[1] >= 0)
    return _Given(asked, asked.labels(seen.items()), all_of(rest), actions, clauses)


def _bars(problem: Problem, given: _Given, pictured: Sequence[str]) -> dict[str, object]:
    """Each variable's probabilities to three proven digits, but for formulas and what awaits a decision."""
    model, observed = problem.model, set(variables_of(given.event))
    if model.hidden and given.actions:
        raise SymbnError("beside a hidden cause, an effect of do(…) may not be identified")
    taken = observed.union(dict(given.actions)).intersection(model.decisions)
    undecided = [decision for decision in model.decisions if decision not in taken]
    below = [[child for child in children if child not in taken] for children in model.graph.children]
    waiting = set(reachable(below, undecided))
    # Any action will do for the other variables, unless evidence depends on it. Then the engine says so.
    actions = tuple((decision, 0) for decision in undecided) if waiting.isdisjoint(observed) else ()

    def reply(marginals: Mapping[int, Sequence[Scalar]]) -> dict[str, object]:
        entries = [(v, value) for v in map(model.positions.__getitem__, pictured) for value in marginals[v]]
        decimals = [decimal_text(p, 3) if v not in waiting and isinstance(p, Numeric) else None for v, p in entries]
        notes = ["Click a decision's choice to see what follows from it."] if undecided else []
        if not all(isinstance(value, Numeric) for _, value in entries):
            notes.append("A bar needs a value for every letter, as in let p = 0.3.")
        if model.template:
            notes.append("These are the first slices. A question may name any later one.")
        return {"decimals": decimals, "notes": notes}

    return from_marginals(*dispatch.observed(problem, q.Marginals(given.event, given.actions + actions)), reply)


def _ranges(problem: Problem, given: _Given) -> dict[str, object]:
    """What facts say of each state: a probability, or its least and greatest."""
    from symbn.questions.facts.bounding import bound

    ends = [(row.low, row.high) if row else () for _, row in bound(problem, q.Marginals(given.event)).rows]
    decimals = ["–".join(dict.fromkeys(decimal_text(end.value, 3) for end in pair if end)) for pair in ends]
    return {"decimals": decimals, "notes": ["Facts have no arcs. Where they leave a probability open, it has a range."]}
