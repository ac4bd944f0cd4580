"""An identity such as P(A | X, Y) = P(A | X): whether it holds always, by the graph, in these numbers, or not at all.

One set of tables can only refute. `always` and `graph` are proven by a chain of rules or, failing that, by comparing
the sides as rational functions of tables of letters. Where neither is feasible, the answer says that it is unproven.
"""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.catalogue import INTERVENTIONS, arguments
from symbn.engine.problem import Problem
from symbn.errors import LimitError, NotIdentifiedError, SymbnError, TooManyTermsError, counted, listing
from symbn.model.events import EACH
from symbn.model.expressions import (
    bare_names,
    free_indices,
    run,
    settings_in,
    substituted,
    variables_in,
    walk,
    without_normaliser,
)
from symbn.model.model import Model
from symbn.model.questions import NO_CLAUSES, Claim, Equation, Index, MutualSeparation, Probability, Sum
from symbn.model.spelling import model_row_text
from symbn.model.sums import probability, settings_of
from symbn.questions.checking import Holds, Proof, trials
from symbn.questions.checking.rewriting import Link, chain_between
from symbn.questions.checking.trials import Sides, Trial, refilled, trial
from symbn.questions.fields import Fields
from symbn.questions.identified import refuse_unidentified
from symbn.questions.sums.grids import NoValueError


class Identity(NamedTuple):
    question: Claim
    sides: Sides
    """Without α, and with an index for each variable in `over`."""
    over: tuple[Index, ...]
    """The indices over which the sides need only be proportional."""
    holds: Holds
    proof: Proof
    chain: Sequence[Link] = ()
    own: Trial | None = None
    """The sides on the network's own tables, if it has them."""
    counterexample: Trial | None = None
    """Other tables on the same arcs, in which the sides differ."""
    filled: Sequence[int] = ()
    """The variables that have a table of ours in those."""

    @property
    def compared(self) -> Sides:
        """Sides that need only be proportional are each divided by their total."""
        left, right = (run("/", [side, Sum(self.over, side)]) if self.over else side for side in self.sides)
        return left, right

    def fields(self) -> Fields:
        found = self.own or self.counterexample
        witness: Fields | None = None
        if found is not None and (row := found.witness) is not None:
            states = found.model.labels((index.variable, state) for index, state in row.row.items())
            witness = {"event": states, "left": {"value": row.left}, "right": {"value": row.right}}
        fields: Fields = {"holds": self.holds, "proof": self.proof, "witness": witness, "tables": self._tables()}
        if isinstance(self.question, Equation):
            return {"value": self.holds != "no", **fields}
        value = (self.own.witness or self.own.rows[0]).left if self.own and self.own.rows else None
        return {"verdict": "wrong" if witness else "exact", "value": value, "slip": None, **fields}

    def _tables(self) -> Fields | None:
        if self.counterexample is None:
            return None
        model = self.counterexample.model
        return {
            model_row_text(model, variable, row): model.table(variable).row(row)
            for variable in self.filled
            for row in np.ndindex(model.table(variable).shape[:-1])
        }


def mutual(problem: Problem, question: MutualSeparation) -> Identity:
    """A ⊥ B ⊥ C | Z is P(A, B, C | Z) = P(A | Z) P(B | Z) P(C | Z). As any `_|_`, it is about the arcs alone."""
    sets, given = [list(map(Index, each)) for each in question.sets], list(map(Index, question.given))
    joint = probability([index for each in sets for index in each], given)
    claim = Equation(joint, run("*", [probability(each, given) for each in sets]))
    return compare_sides(problem._replace(model=trials.without_tables(problem.model)), claim)


def compare_sides(problem: Problem, claim: Claim) -> Identity:
    """Try to refute it on the network's tables and then on random ones. What survives both is searched for a proof."""
    model, (sides, over) = problem.model, _proportional(problem.model, claim)
    try:
        refuse_unidentified(model, Claim(*sides))
    except NotIdentifiedError:
        model = trials.without_tables(model)  # No data could fix them, so they show nothing.
    problem = problem._replace(model=model, clauses=replace(problem.clauses, order=None, method=NO_CLAUSES.method))
    found = Identity(claim, sides, over, "no", "row")
    with suppress(NoValueError):
        found = found._replace(own=_defined(trial(problem, model, found.compared)))
    if found.own and found.own.witness:
        return found
    if found.own and found.own.complete:
        found = found._replace(holds="numbers", proof="rows alone")
    if any(model.moments[v].time == inf for v in variables_in(run("+", sides)) if v in model.moments):
        if found.holds != "numbers":
            raise SymbnError("an identity at the slice inf needs tables, and few enough rows to compare them all")
        return found  # A limit has no place in the graph.
    arcs = trials.thinned(model, trials.needed(model, sides), sides)
    drawn = _defined(trial(problem, refilled(model, arcs, trials.at_random), found.compared))
    proven = None if drawn.witness else _proven(problem, found, drawn)
    return proven or _unproven(problem, found, is_refuted=drawn.witness is not None)


def _defined(found: Trial) -> Trial:
    """An identity is about the rows in which both of its sides are defined."""
    if found.complete and not found.rows:
        raise SymbnError("in every row of this identity, a side divides by zero or has evidence that cannot happen")
    return found


def _proven(problem: Problem, found: Identity, drawn: Trial) -> Identity | None:
    """The widest verdict on an identity that random tables on the arcs, those of `drawn`, do not refute."""
    model, whole = problem.model, run("+", found.sides)
    named = variables_in(whole)
    has_decisions = not set(named).isdisjoint(model.decisions)
    may_be_always, is_general = not has_decisions, False
    # What `do` means depends on the arcs, so it has no value in a bare distribution.
    if may_be_always and not any(any(arguments(part, INTERVENTIONS)) for part in walk(whole)):
        mixture, is_general = trials.unrestricted(model, named, trials.at_random)
        may_be_always = trial(problem, mixture, found.compared).witness is None
    if may_be_always and (chain := chain_between(model, *found.sides, found.over, by_arcs=False)):
        return found._replace(holds="always", proof="rules", chain=chain)
    is_general = is_general and may_be_always and _is_rational(found.sides)
    if is_general and model.cells(named) <= limits.IDENTITY_LETTERS:
        with suppress(TooManyTermsError):
            if _holds(trial(problem, trials.unrestricted(model, named, trials.in_letters)[0], found.compared)):
                return found._replace(holds="always", proof="letters")
    if not has_decisions and (chain := chain_between(model, *found.sides, found.over, by_arcs=True)):
        return found._replace(holds="graph", proof="rules", chain=chain)
    if _holds_in_letters(problem, trials.needed(model, found.sides), found.compared):
        return found._replace(holds="graph", proof="letters")
    if _is_rational(found.sides) and drawn.complete and drawn.model.graph == model.graph:
        return found._replace(holds="always" if is_general else "graph", proof="random")
    return None


def _unproven(problem: Problem, found: Identity, is_refuted: bool) -> Identity:
    """The verdict on an identity that the arcs are not shown to guarantee, with tables that refute it if any do."""
    model, arcs = problem.model, trials.needed(problem.model, found.sides)
    if found.holds == "numbers":
        if not is_refuted:
            return found
        other = trials.counterexample(problem, model, arcs, found.compared) if problem.settings.working else None
        return found._replace(proof="rows", counterexample=other, filled=tuple(arcs))
    missing = {variable: parents for variable, parents in arcs.items() if model.tables[variable] is None}
    if missing and (other := trials.counterexample(problem, model, missing, found.compared)):
        return found._replace(proof="tables", counterexample=other, filled=tuple(missing))
    if is_refuted and missing and _holds_in_letters(problem, missing, found.compared):
        return found._replace(holds="numbers", proof="letters")
    count = len(bare_names(found.question))
    names = f", with {counted(count, 'bare name')}," if count else ""
    raise LimitError(
        f"this identity{names} cannot be settled: no chain of rules proves it, no row that was tried refutes it, and "
        "it is too large, or has a maximum, so that its sides cannot be compared as formulas",
        hint="Give some bare names a state, or for an independence use independent(X, Y | Z).",
    )


def _is_rational(sides: Sides) -> bool:
    return not any(isinstance(part, Sum) and part.maximise for part in walk(run("+", sides)))


def _holds_in_letters(problem: Problem, arcs: dict[int, tuple[int, ...]], sides: Sides) -> bool:
    """Whether the sides are the same rational functions of these variables' entries, if those are few enough."""
    model = problem.model
    count = sum(model.cells(parents) * (model.sizes[variable] - 1) for variable, parents in arcs.items())
    with suppress(TooManyTermsError, NoValueError):
        if _is_rational(sides) and count <= limits.IDENTITY_LETTERS:
            return _holds(trial(problem, refilled(model, arcs, trials.in_letters), sides))
    return False


def _holds(found: Trial) -> bool:
    return found.complete and found.witness is None and bool(found.rows)


def _proportional(model: Model, claim: Claim) -> tuple[Sides, tuple[Index, ...]]:
    """α and ∝ mean proportional over the variables before the left side's bar, so there `b` stands for each state."""
    unscaled = without_normaliser(claim.of), without_normaliser(claim.claimed)
    left, right = unscaled[0] or claim.of, unscaled[1] or claim.claimed
    if unscaled == (None, None) and not (isinstance(claim, Equation) and claim.relation == "∝"):
        return (left, right), ()
    first = right if unscaled[0] and not unscaled[1] and isinstance(right, Probability) else left
    head = settings_of(first.event) if isinstance(first, Probability) else free_indices(first)
    if not head:
        hint = "Write one probability on the left, as in P(B | j) ∝ P(j | B) P(B)."
        raise SymbnError("α and ∝ need variables over which the sides are proportional", hint=hint)
    if over := tuple(Index(*pair) for pair in head if pair[1] <= EACH):
        return (left, right), over
    over, row = tuple(Index(variable) for variable, _ in head), {Index(*pair): EACH for pair in head}
    sides = substituted(left, row, model.sizes), substituted(right, row, model.sizes)
    others = {variable for part in walk(run("+", sides)) for variable, state in settings_in(part) if state > EACH}
    is_clear = others.isdisjoint(dict(head)) and set(over).isdisjoint(free_indices(run("+", [left, right])))
    if not is_clear or not all(set(over) <= set(free_indices(side)) for side in sides):
        names = listing(model.names[index.variable] for index in over)
        hint = f"Write {names} as a bare name on both sides."
        raise SymbnError(f"any one number is proportional to another, so both sides must vary with {names}", hint=hint)
    return sides, over
