"""Uncertain evidence as an observed child: a *report*, whose probability given each state is that state's weight."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from symbn.algebra.formula import Exact
from symbn.algebra.functions import compose
from symbn.algebra.scalar import quoted
from symbn.errors import Place, SymbnError, counted, listing
from symbn.graph.dag import Dag
from symbn.model.events import Is, Revision, Soft
from symbn.model.model import Model
from symbn.model.spelling import term_text
from symbn.model.table import Table, from_entries, from_weights, integer_array
from symbn.model.variable import Variable


def checked(model: Model, soft: Soft, place: Place | None = None) -> Soft:
    """The evidence, if its weights are a likelihood or, for Jeffrey's rule, a distribution."""
    variable, weights = model.variables[soft.variable], soft.weights
    name = variable.name
    if variable.decision:
        raise SymbnError(f"{name} is a decision, so evidence on it cannot be uncertain", place, "Say what is decided.")
    if len(weights) != len(soft.groups if isinstance(soft, Revision) else variable.states):
        cause = f"{name} has {counted(len(variable.states), 'state')}, but is given {counted(len(weights), 'number')}"
        raise SymbnError(cause, place, f"Give one for each of {listing(variable.states, 40)}, in that order.")
    if isinstance(soft, Revision):
        for group, weight in zip(soft.groups, weights, strict=True):
            if isinstance(weight, Fraction) and not 0 <= weight <= 1:
                event = term_text(model, Is(soft.variable, group))
                raise SymbnError(f"P({event}) would be {quoted(weight)}, but a probability is from 0 to 1", place)
        if (total := sum(weights, Fraction(0))) != 1:
            hint = "Jeffrey's rule needs a distribution. For weights of which only the ratios matter, write X ~ (…)."
            raise SymbnError(f"the probabilities given to {name} sum to {quoted(total)}, not to 1", place, hint)
    elif negative := [weight for weight in weights if isinstance(weight, Fraction) and weight < 0]:
        hint = "A weight says how likely the report is in that state, so it is 0 or more."
        raise SymbnError(f"a weight of {name} is negative: {quoted(negative[0])}", place, hint)
    elif not any(weights):
        hint = "Give a weight above 0 to each state in which the report could be made."
        raise SymbnError(f"the weights of {name} are all zero, which rules out every state", place, hint)
    return soft


def by_state(soft: Soft, values: Sequence[Exact]) -> list[Exact]:
    """A value for each of the weights, as one for each state."""
    if not isinstance(soft, Revision):
        return list(values)
    found = {state: value for group, value in zip(soft.groups, values, strict=True) for state in group}
    return [found[state] for state in range(len(found))]


def report_table(weights: Sequence[Exact], *, scaled: bool) -> Table:
    """P(report | state), which is the weights or, if `scaled`, their shares of their sum."""
    shares = [weight / total for weight in weights] if scaled and (total := sum(weights, Fraction(0))) else weights
    pairs = [(p.numerator, p.denominator - p.numerator) for p in shares if isinstance(p, Fraction)]
    if scaled and (not total or any(min(pair) < 0 for pair in pairs)):
        raise SymbnError(f"no values of the letters make a likelihood of the weights {listing(map(str, weights))}")
    if len(pairs) == len(shares):  # Integers are much quicker to subtract than Fractions.
        return from_weights(integer_array([n for pair in pairs for n in pair], 2).reshape(-1, 2))
    return from_entries([p for share in shares for p in (share, 1 - share)], (len(weights), 2))


def is_scaled(soft: Soft) -> bool:
    """Whether the weights are not known to be probabilities as they stand."""
    return not isinstance(soft, Revision) and not all(isinstance(w, Fraction) and w <= 1 for w in soft.weights)


def with_reports(model: Model, reports: Sequence[Soft], values: Mapping[str, Exact]) -> Model:
    """The model with a child for each, and these values for letters. Jeffrey's rule gets its weights later."""
    tables = []
    for soft in reports:
        weights = (compose(weight, values) for weight in soft.weights)
        valued = checked(model, replace(soft, weights=tuple(weights))) if values else soft
        tables.append(report_table(by_state(soft, valued.weights), scaled=is_scaled(soft)))
    return replace(
        model,
        variables=(*model.variables, *(Variable(term_text(model, soft)) for soft in reports)),
        graph=Dag((*model.graph.parents, *((soft.variable,) for soft in reports))),
        tables=(*model.tables, *tables),
        reports={**model.reports, **dict(enumerate(reports, len(model.variables)))},
    )
