"""An MPE or a MAP: the sum and max steps, the arg-max tables, and the trace back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

from symbn.algebra.scalar import Scalar
from symbn.document.blocks import (
    Block,
    Cell,
    Conclusion,
    Equations,
    Heading,
    Inline,
    Line,
    NumberedStep,
    Paragraph,
    Tabular,
    bullets,
)
from symbn.document.breaking import breadth
from symbn.document.math import Math, Word, big, joined, product, ratio, row
from symbn.engine.maxima import ArgMax
from symbn.engine.plan.steps import Step
from symbn.engine.problem import Problem
from symbn.errors import counted
from symbn.model.questions import Probability
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import by_cells, undefined_blocks
from symbn.questions.most_probable.maximising import Maximisation
from symbn.questions.probability.explain import posterior
from symbn.working import conditioning, derivation
from symbn.working.conditioning import LeftSide
from symbn.working.definitions import definition_steps, in_pieces, piecewise
from symbn.working.elimination import (
    can_substitute,
    definition,
    order_sentence,
    summing_steps,
    worked_lines,
    worked_step,
)
from symbn.working.factors import Factors, Shown, World, max_of_products, relation, sum_of_products, worked_cell
from symbn.working.notation import Notation, count_text
from symbn.working.pictures import question_figure
from symbn.working.results import briefly, equation
from symbn.working.style import Style

_STEPS_WORKED = 16
_STEPS_LISTED = 40
_ROWS_TABULATED = 16
_VALUES_LISTED = 200
_WIDEST_INDEX = 18


class MaxFactors(Factors, frozen=True):
    """The factors of a plan in which some steps take a maximum."""

    @cached_property
    def maximised(self) -> set[int]:
        return {variable for step in self.plan.steps if step.maximise for variable in step.eliminated}

    def sums(self, variables: Iterable[int]) -> list[Math]:
        observed = self.selection.observed
        return [self.write.sums([v], observed, "max" if v in self.maximised else "Σ")[0] for v in variables]

    def substituted(self, step: Step, world: World) -> Shown:
        return (max_of_products if step.maximise else sum_of_products)(self.products(step, world))


def explain(solved: Solved[Maximisation], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    question, write = result.question, Notation(result.sum_product.selection.model, style)
    picture = question_figure(style, problem.model, list(result.best[0]), question.given, question.actions)
    blocks: list[Block] = [Heading(write.function(question)), *picture]
    rivals = Probability(over=tuple(result.best[0]), given=question.given, actions=question.actions)
    if style.working and result.rivals is not None:
        blocks += [*posterior.steps(problem, result.rivals, style), NumberedStep("Take the greatest.")]
    elif style.working and result.best[0] and (added := by_cells(problem, style, [rivals])):
        blocks += [*added, NumberedStep("Take the greatest.")]
    elif style.working and result.best[0]:
        blocks += [*conditioning.preliminaries(write, problem.model), *_working(problem, result, write)]
    return [*blocks, Conclusion((*_answer(result, write), *undefined_blocks(solved, write)))]


def _answer(result: Maximisation, write: Notation) -> Iterator[Block]:
    first, *others = result.best
    if not first:
        yield Paragraph("Everything asked about is given, so the assignment is empty.")
    else:
        yield Paragraph(("The most probable is ", _assignment(write, first), "."))
    given = briefly(write.evidence(result.question.given, result.question.actions))
    yield equation(write, write.p(_best(result, write), given), result.value)
    if write.model.reports and not result.sum_product.selection.cancelled:  # A note speaks of its scale.
        seen, done = briefly(write.events(result.question.given)), write.done(result.question.actions)
        yield equation(write, write.p(_best(result, write) + seen, done), result.maximum.value)
    if result.tied > 1:
        which = "The others" if len(others) > 1 else "The other"
        which = which if len(result.best) == result.tied else f"{len(others)} of the others"
        if len(first) > _STEPS_WORKED:
            which += ", by what differs"
            others = [{v: state for v, state in other.items() if state != first[v]} for other in others]
        tie = f"{count_text(result.tied)} assignments have this probability, and this is the first in declared order"
        yield Paragraph(f"A tie: {tie}. {which}:")
        yield bullets(_assignment(write, other) for other in others)


def _assignment(write: Notation, states: Mapping[int, int]) -> Inline:
    values, more = write.style.cut(write.values(states.items()), _VALUES_LISTED)
    return (joined(",", values), f" and {more:,} more{write.style.more}") if more else joined(",", values)


def _best(result: Maximisation, write: Notation) -> list[Math]:
    return briefly(write.values(result.best[0].items()), "assignment") or [Word("assignment")]


def _working(problem: Problem, result: Maximisation, write: Notation) -> Iterator[Block]:
    selection, plan, _ = result.sum_product
    yield from definition_steps(write, problem.model, [selection])
    factors = MaxFactors(write, selection, plan, result.maximum.working)
    asked = list(result.best[0])
    done = write.done(result.question.actions)
    seen = briefly(write.events(result.question.given))
    indices = list(map(write.index, asked))
    if breadth(joined(",", indices)) > _WIDEST_INDEX:
        indices = [Word("assignment")]
    goal = LeftSide(product(big("max", *indices), write.p(indices + seen, done)), "∝" if selection.cancelled else "=")
    sentence: list[Inline] = ["Write the joint by the chain rule, and maximise it."]
    if seen:
        sentence.append(" Dividing by the probability of the evidence can wait, since it favours no assignment.")
    best = factors.total(result.maximum.value)
    if large := in_pieces([selection]):
        line = Line(Word("maximum") if selection.cancelled else goal.left, relation(best), best.math)
        yield NumberedStep((*sentence, " ", piecewise(write, large)), (Equations((line,)),))
    else:
        yield from _steps(problem, result, factors, goal, sentence)
    if result.total is not None:
        total = factors.total(result.evidence)
        left = write.p(_best(result, write), briefly(done + write.events(result.question.given)))
        yield from _total(result, factors, Word("total") if selection.cancelled else write.p(seen, done))
        yield NumberedStep("Divide.", (Equations((Line(left, relation(best, total), ratio(best.math, total.math)),)),))


def _steps(
    problem: Problem, result: Maximisation, factors: MaxFactors, goal: LeftSide, sentence: Sequence[Inline]
) -> Iterator[Block]:
    write, (selection, _, ordered_by) = factors.write, result.sum_product
    lines: list[Block] = [Paragraph(f"The product of {len(selection.tables):,} tables is left out.")]
    if readable := write.style.fits(len(selection.tables), _STEPS_WORKED):
        lines = [Equations((goal.line(factors.flat()),))]
    if reasons := conditioning.reasons(factors):
        lines.append(bullets(reasons))
    yield NumberedStep(tuple(sentence), tuple(lines))
    if factors.hidden:
        push = "Push each maximum inward."
        if len(factors.maximised) < len(factors.hidden):
            push = "Push each sum and maximum inward; every sum must be done first."
        nested = (Equations((goal.line(factors.nested()),)),) if readable else ()
        if (why := order_sentence(factors, ordered_by, problem.clauses.order)) or factors.nested() != factors.flat():
            yield NumberedStep((push, why), nested)
    yield from _eliminating(result, factors)
    yield _last(factors, Word("maximum") if selection.cancelled else goal.left, result.maximum.value, "maximum")
    yield from _tracing(result, factors)


def _last(factors: Factors, name: Math, value: Scalar, what: str) -> NumberedStep:
    last, total = factors.plan.steps[-1], factors.total(value)
    worked = factors.substituted(last, {}) if can_substitute(factors, last) else total
    return NumberedStep(
        "Multiply what remains." if len(last.operands) > 1 else f"The last factor is the {what}.",
        (worked_lines(factors, name, [{}], [worked], [total]),),
        product(*derivation.last_product(factors)) if len(last.operands) > 1 else None,
    )


def _total(result: Maximisation, best: Factors, name: Math) -> Iterator[Block]:
    """The same product with sums for its maxima. Its factors are numbered on from theirs."""
    assert result.total is not None
    selection, plan, _ = result.total.sum_product
    factors = Factors(best.write, selection, plan, result.total.working, len(best.plan.steps))
    sentence = "The probability of the evidence is the same product, summed."
    if best.selection.cancelled:
        sentence = "The total is the same product, summed."
    if not (factors.working and factors.exam_sized) or in_pieces([selection]):
        total = best.total(result.evidence)
        yield NumberedStep(
            f"{sentence} Its steps are left out.", (Equations((Line(name, relation(total), total.math),)),)
        )
        return
    barren = [v for v in best.selection.tables if v not in selection.tables]
    dropped = (" That drops ", best.write.named(barren), ", since each row of a table sums to 1.") if barren else ""
    yield NumberedStep((sentence, dropped), (Equations((LeftSide(name).line(factors.nested()),)),))
    yield from summing_steps(factors, plan.steps[:-1])
    yield _last(factors, name, result.evidence, "total")


def _eliminating(result: Maximisation, factors: MaxFactors) -> Iterator[Block]:
    write, steps = factors.write, factors.plan.steps[:-1]
    choices = {choice.step.result: choice for choice in result.maximum.choices}
    for maximise, group in groupby(steps, lambda step: step.maximise):
        run, verb = list(group), "Maximise over" if maximise else "Sum out"
        if result.screened or not write.style.fits(len(run), _STEPS_WORKED):
            listed, left_out = write.style.cut(run, _STEPS_LISTED)
            more = f", and so are the last {left_out:,} steps" if left_out else ""
            sentence = f"{verb} {counted(len(run), 'variable')} in turn. The factors' tables are left out{more}."
            yield NumberedStep(sentence, (bullets(row(*definition(factors, step)) for step in listed),))
            continue
        for step in run:
            doing = (f"{verb} ", write.named(step.eliminated), ".")
            if maximise:
                yield NumberedStep(
                    doing, (_arg_max_table(factors, choices[step.result]),), row(*definition(factors, step))
                )
            else:
                yield worked_step(factors, step, doing)
    if result.screened:
        tied = len(result.maximum.choices)
        rest = f"The {counted(tied, 'variable')} with several states left are compared exactly."
        yield NumberedStep(
            "Trace back. These steps ran forwards and backwards in floats with a proven error bound, which ruled out "
            f"each state that no best assignment has. {rest if tied else 'One state of each variable is left.'}"
        )


def _arg_max_table(factors: MaxFactors, choice: ArgMax) -> Block:
    write, step = factors.write, choice.step
    cells, substituting = factors.plan.cells(step.result), can_substitute(factors, step)
    if not factors.has_numbers(step.result) or not (substituting or write.style.fits(cells, _ROWS_TABULATED)):
        return Paragraph(f"Its table of {cells:,} entries is left out, and so is the arg max of each.")
    rows: list[tuple[Cell, ...]] = []
    for world in factors.worlds(step.scope):
        value = factors.number(step.result, world)
        worked = worked_cell(factors.substituted(step, world) if substituting else value, value)
        best = joined(",", (write.state(choice.variable, state) for state in _best_states(factors, choice, world)))
        rows.append((*(write.state(*pair) for pair in world.items()), worked, best))
    header = (*map(write.variable, step.scope), factors.term(step.result), big("arg max", write.index(choice.variable)))
    return Tabular(tuple(rows), header)


def _best_states(factors: Factors, choice: ArgMax, world: World) -> Sequence[int]:
    states_of = factors.selection.states_of
    found = choice.at({variable: states_of(variable).index(world[variable]) for variable in choice.step.scope})
    return [states_of(choice.variable)[index] for index in found]


def _tracing(result: Maximisation, factors: MaxFactors) -> Iterator[NumberedStep]:
    write, choices, world = factors.write, result.maximum.choices, result.trace
    if result.screened or not choices:
        return
    lines: list[Inline] = []
    for choice in reversed(choices):
        variable, state, best = choice.variable, world[choice.variable], _best_states(factors, choice, world)
        known = write.listed(write.values((v, world[v]) for v in choice.step.scope))
        where = (" at ", known) if known else ""
        ties = [write.value(variable, other) for other in best if other != state]
        tie = (" (tied with ", write.listed(ties), ")") if ties else ""
        name = write.factor_name(factors.numbers[choice.step.result])
        lines.append(("The arg max of ", name, where, " is ", write.value(variable, state), tie, "."))
    if not write.style.fits(len(lines), _STEPS_LISTED):
        lines[_STEPS_LISTED:] = [f"The other {len(lines) - _STEPS_LISTED:,} follow in this way."]
    yield NumberedStep("Trace back, from the last maximum to the first.", (bullets(lines),))
