"""An effect that observation cannot identify is refused: its number would come from tables that no data can fix."""

from collections.abc import Iterable, Iterator

from symbn.catalogue import DISTRIBUTION, EVIDENCE, INTERVENTIONS, TERM, VARIABLES, arguments, form_of
from symbn.errors import NotIdentifiedError, listing
from symbn.graph.causes import CausalEffect, Part, reduce_effect
from symbn.model.events import Event, fixed_by, variables_of
from symbn.model.expressions import operands
from symbn.model.model import Model
from symbn.model.questions import Actions, Equation, Marginals, Probability, Question

_TRUST = "If the tables are known and were not fitted, remove the variable from the file's `hidden` line."


def refuse_unidentified(model: Model, question: Question) -> None:
    """Check every `do` in a question."""
    for part in _acting(question):
        if isinstance(part, Probability):
            asked = [(*part.over, *variables_of(part.event))]
        elif isinstance(part, Marginals):
            asked = [(variable,) for variable in model.chance]
        elif terms := arguments(part, TERM):
            asked = list(map(variables_of, terms))
        else:
            asked = [over or model.chance for over in arguments(part, VARIABLES) or [()]]
        (given,), actions = arguments(part, EVIDENCE), next(iter(arguments(part, INTERVENTIONS)), ())
        for outcomes in asked:
            refuse_effect(model, actions, outcomes, given, part.each if isinstance(part, Probability) else ())


def effect_of(
    model: Model, actions: Actions, asked: Iterable[int], given: Event, each: Iterable[int] = ()
) -> CausalEffect:
    """A condition other than one state is a ratio of sums of a joint effect, so its variables count as outcomes."""
    done = frozenset(variable for variable, _ in actions)
    observed = frozenset([*dict(fixed_by(given)), *each]) - done
    outcomes = frozenset([*asked, *variables_of(given)]) - done - observed
    return CausalEffect(model.graph, model.hidden, done, outcomes, observed)


def refuse_effect(model: Model, actions: Actions, asked: Iterable[int], given: Event, each: Iterable[int] = ()) -> None:
    def names(variables: Part) -> str:
        return listing(model.names_of(sorted(variables)))

    # A decision is set from outside, so it is a `do` too. What it sees is all that could confound it.
    for decision in model.decisions:
        if seen := model.hidden.intersection(model.graph.parents[decision]):
            cause = f"the decision {model.names[decision]} is taken knowing {names(seen)}, which is hidden"
            raise NotIdentifiedError(f"{cause}, so its effect is not identified", hint=_TRUST)
    if not actions or (effect := effect_of(model, actions, asked, given, each)).is_nil:
        return
    cause = f"the effect of {names(effect.treatments)} on {names(effect.outcomes)} is not identified"
    if named := model.hidden & (effect.treatments | effect.outcomes | effect.given):
        raise NotIdentifiedError(f"{cause}: the question involves the hidden {names(named)}", hint=_TRUST)
    if hedge := reduce_effect(effect).hedge:
        confounded = hedge.parts[-1]
        causes = model.hidden.intersection(p for variable in confounded for p in model.graph.parents[variable])
        hint = f"identify(P(…)) shows why. {_TRUST}"
        raise NotIdentifiedError(f"{cause}: the hidden {names(causes)} confounds {names(confounded)}", hint=hint)


def _acting(question: Question) -> Iterator[Question]:
    """The questions within another that take evidence.

    One that is only looked at, as by `identify`, is left out. So is an identity, which may hold by the arcs alone.
    """
    form = form_of(question)
    if form.takes(EVIDENCE):
        yield question
    elif not (form.takes(DISTRIBUTION) or isinstance(question, Equation)):
        for operand in operands(question):
            yield from _acting(operand)
