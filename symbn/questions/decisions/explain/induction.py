"""Backward induction, worked: each action's expected utility in each situation, and the best of them.

A stage's options are called EU only where a question about that EU has the same value. Those that leave out some
utilities are called Q, as in dynamic programming.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product as combinations
from math import prod
from typing import NamedTuple

from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Cell, Equations, Inline, Line, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Name, big, call, joined, product, row, sub
from symbn.errors import counted
from symbn.model.questions import Actions
from symbn.questions.decisions.induction import Lottery, Share, Stage, choices, situations
from symbn.questions.decisions.solving import Solution
from symbn.working.brackets import POWER, bracketed
from symbn.working.factors import Shown, as_given, relation, shown, sum_of_products, vector
from symbn.working.notation import Notation, between, conditional

_STAGES_SHOWN = 8
_ROWS_SHOWN = 100
_NUMBERS_SHOWN = 200


class Worked(NamedTuple):
    """The working of one solution."""

    write: Notation
    solution: Solution
    evidence: Sequence[Math]
    functions: Mapping[int, Math] = {}
    """For some decisions, what to write in place of EU."""

    def steps(self, name: Math) -> Iterator[Block]:
        """From the last decision back to the solution's value, which is called `name`."""
        stages, closing = self.solution.stages, self.solution.closing
        later, more = self.write.style.cut(stages[:0:-1], _STAGES_SHOWN - 1)
        for stage in later:
            yield from self._decide(stage, name)
        if more:
            yield NumberedStep(f"Do the same for {counted(more, 'more decision')}.")
        if stages:
            yield from self._decide(stages[0], name)
            if not stages[0].situation and list(closing.terms) == [stages[0].decision]:
                return
        body = self._sums(closing, {(): (name, self.solution.value)})
        formula = row(name, "=", self._expectation(closing))
        yield NumberedStep("Weigh each outcome by its probability, and add.", tuple(body), formula)

    def _decide(self, stage: Stage, name: Math) -> Iterator[Block]:
        write = self.write
        decision, seen = write.variable(stage.decision), list(map(write.variable, stage.situation))
        if not stage.terms:
            yield NumberedStep((decision, " changes no utility, so any action will do."))
            return
        function = Name(self.write.unused("Q", "W", "K")) if stage.settled else self.functions.get(stage.decision, "EU")
        options = conditional(function, [decision], [*self.evidence, *seen])
        formula = row(options, "=", self._expectation(stage))
        best = row(self._term(stage.decision, seen), "=", product(big("max", decision), options))
        if stage is self.solution.stages[0] and not stage.situation and not stage.settled:
            best = row(name, "=", product(big("max", decision), options))
        if not write.style.fits(stage.best.size, _ROWS_SHOWN):
            left_out = Paragraph(f"The table has {stage.best.size:,} rows, and is left out.")
            yield NumberedStep(self._task(stage), (left_out,), formula)
            yield NumberedStep("Take the best.", (), best)
            return
        lines: dict[Actions, tuple[Math, Scalar]] = {}
        maxima: list[tuple[Cell, ...]] = []
        for situation, values, winners in choices(self.solution.diagram, stage):
            given = write.values(situation)
            for action, value in enumerate(values):
                label = conditional(function, [write.value(stage.decision, action)], [*self.evidence, *given])
                lines[*situation, (stage.decision, action)] = label, value
            chosen = "choose ", either([write.value(stage.decision, action) for action in winners])
            rivals = [shown(write, value) for value in values]
            cells = call("max", *(rival.math for rival in rivals)), rivals[winners[0]].ending, chosen
            maxima.append(((joined(",", given), ":"), *cells) if given else cells)
        body = list(self._sums(stage, lines))
        if never := stage.arises.size - len(maxima):
            body.append(Paragraph(f"Left out: {counted(never, 'situation')} that cannot arise."))
        yield NumberedStep(self._task(stage), tuple(body), formula)
        yield NumberedStep("Take the best.", (Tabular(tuple(maxima)),), best)

    def _task(self, stage: Stage) -> Inline:
        """What a stage finds, and what it can do without."""
        decision = self.write.variable(stage.decision)
        knowing: Inline = (", knowing ", self.write.named(stage.situation)) if stage.situation else ""
        sentence: list[Inline] = ["Find the expected utility of each choice of ", decision, knowing, "."]
        if unused := stage.known - len(stage.situation):
            sentence.append(f" {counted(unused, 'other known variable')} cannot affect this choice.")
        if stage.settled:
            settled = self.write.listed([self._term(source, ()) for source in stage.settled], 4)
            sentence += [" Leave out ", settled, ", which ", decision, " cannot change"]
            sentence += [", and call the rest ", Name(self.write.unused("Q", "W", "K")), "."]
        return tuple(sentence)

    def _term(self, source: str | int, arguments: Sequence[Math]) -> Math:
        """Payoff(Drill, Oil), or V_Drill(Result) for the value of a later decision."""
        name = self.write.letter(source) if isinstance(source, str) else sub("V", self.write.variable(source))
        return call(name, *arguments) if arguments else name

    def _expectation(self, stage: Stage) -> Math:
        """Σ_w P(w | situation) U(action, w), for each term."""
        write = self.write
        parents: dict[str | int, Sequence[int]] = {utility.name: utility.parents for utility in write.model.utilities}
        listed, more = write.style.cut(list(zip(stage.terms.items(), stage.shares, strict=True)), _STAGES_SHOWN)
        parts = []
        for (source, term), (over, given, _, _) in listed:
            scope = parents.get(source, term.scope)
            value = self._term(source, list(self._written(scope, over).values()))
            parts.append(
                product(*write.sums(over), self._p(over, given, summed=True), value) if over else product(value)
            )
        return joined("+", [*parts, "…"] if more else parts)

    def _p(self, over: Iterable[int], given: Iterable[int], *, summed: bool = False) -> Math:
        head = map(self.write.index if summed else self.write.variable, over)
        return self.write.p(head, [*self.evidence, *map(self.write.variable, given)])

    def _written(self, variables: Iterable[int], summed: Sequence[int]) -> dict[int, Math]:
        """Each variable as the index of a sum, as its only state, or else by name."""
        written = {}
        for variable in variables:
            if len(states := self.solution.diagram.states_of(variable)) == 1:
                written[variable] = self.write.value(variable, states[0])
            else:
                written[variable] = self.write.index(variable) if variable in summed else self.write.variable(variable)
        return written

    def _sums(self, stage: Stage, lines: Mapping[Actions, tuple[Math, Scalar]]) -> Iterator[Block]:
        """The probabilities that are not just a row of a table, and then each line as a sum of products."""
        write, observed = self.write, self.solution.diagram.observed
        shares = [share for share in stage.shares if share.lotteries]
        for share in {share.over: share for share in shares if len(share.tables) > 1}.values():
            normalised = any(table in stage.options.scope or table in observed for table in share.tables)
            rows = {tuple(pair for pair in setting if pair[0] in share.given): setting for setting in lines}
            summed = self._summed(stage, share)
            cells = write.model.cells(share.over) * prod(map(self.solution.diagram.size, summed))
            is_worked = (
                write.style.fits(cells * len(share.tables) * len(rows), _NUMBERS_SHOWN) and not write.model.helpers
            )
            yield Paragraph(self._chain_rule(stage, share, normalised))
            if not is_worked:
                yield Paragraph("The numbers that are multiplied and added are left out.")
            found: list[Line] = []
            for given, setting in rows.items():
                label = write.p(map(write.variable, share.over), [*self.evidence, *write.values(given)])
                worked = self._products(share, summed, dict(given)) if is_worked else None
                found += _chances(write, label, worked, share.lotteries[setting], normalised)
            yield Equations(tuple(found))
        yield Tabular(tuple((label, *_products(write, shares, at, value)) for at, (label, value) in lines.items()))
        if not shares:
            yield Paragraph("The products are too many to show.")

    def _summed(self, stage: Stage, share: Share) -> list[int]:
        mentioned = dict.fromkeys(v for table in share.tables for v in self.write.model.families[table])
        return [v for v in self.solution.diagram.free(mentioned) if v not in stage.options.scope + share.over]

    def _products(self, share: Share, summed: Sequence[int], given: dict[int, int]) -> Shown:
        """⟨0.9 × 0.9 + 0.1 × 0.5, …⟩: for each outcome, the sum of products of the tables' entries."""
        diagram, model, entries = self.solution.diagram, self.write.model, []
        known = {v: states[0] for v, states in diagram.states.items()} | given
        tables = [(model.table(v), model.families[v]) for v in share.tables if v not in model.actions]
        for states in combinations(*(range(model.sizes[v]) for v in share.over)):
            outcome = dict(zip(share.over, states, strict=True))
            can_happen = all(state in diagram.states_of(v) for v, state in outcome.items())
            worlds = [known | outcome | dict(rest) for rest in situations(diagram, summed) if can_happen]
            terms = (
                [as_given(self.write, t[tuple(w[v] for v in its)], t.fractions) for t, its in tables] for w in worlds
            )
            entries.append(sum_of_products(terms))
        return vector(entries)

    def _chain_rule(self, stage: Stage, share: Share, normalised: bool) -> Inline:
        write, asked = self.write, self._p(share.over, share.given)
        if not write.style.fits(len(share.tables), _STAGES_SHOWN) or write.model.helpers:
            return asked, f" comes from variable elimination on {len(share.tables):,} tables."
        summed = self._summed(stage, share)
        written = self._written((v for table in share.tables for v in write.model.families[table]), summed)
        tables = product(
            *write.sums(summed, self.solution.diagram.observed), *(write.table(t, written) for t in share.tables)
        )
        return row(asked, "∝" if normalised else "=", tables)


def either(items: Sequence[Math]) -> Inline:
    """One action, or several that tie."""
    return *between(" or ", items), " (a tie)" if len(items) > 1 else ""


def _products(write: Notation, shares: Sequence[Share], setting: Actions, value: Scalar) -> tuple[Cell, Cell]:
    """`= 0.34 × 20 + 0.66 × 70` and `= 53`. Outcomes that cannot happen are left out."""
    products = [
        (chance, prize) if share.over else (prize,)
        for share in shares
        for chance, prize in zip(share.lotteries[setting].chances, share.lotteries[setting].prizes, strict=True)
        if chance
    ]
    if sum(map(len, products)) < 2:
        return shown(write, value).ending, ""
    worked = sum_of_products(
        [*(shown(write, p) for p in chance), as_given(write, prize)] for *chance, prize in products
    )
    return worked.ending, shown(write, value).after(worked)


def _chances(write: Notation, left: Math, worked: Shown | None, lottery: Lottery, normalised: bool) -> Iterator[Line]:
    """`∝ ⟨0.5 × 0.3, …⟩ = ⟨0.15, 0.12, 0.08⟩`, then `= ⟨0.15, 0.12, 0.08⟩ / 0.35 = ⟨3/7, 12/35, 8/35⟩`."""
    above, after = (vector(shown(write, value) for value in values) for values in (lottery.joint, lottery.chances))
    if worked is not None:
        yield Line(left, "∝" if normalised else relation(worked), row(worked.math, relation(worked, above), above.math))
    if normalised:
        mass = shown(write, lottery.mass)
        quotient = row(above.math, "/", bracketed(mass.math, POWER))
        yield Line(left, relation(above, mass), row(quotient, relation(above, mass, after), after.math))
    elif worked is None:
        yield Line(left, relation(after), after.math)
