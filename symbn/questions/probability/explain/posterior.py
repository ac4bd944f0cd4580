"""A probability or a distribution, and its derivation."""

from collections.abc import Iterator, Sequence
from math import prod

from msgspec.structs import replace

from symbn import limits
from symbn.document.blocks import Block, Conclusion, Equations, Heading, Inline, Line, NumberedStep, Paragraph, chain
from symbn.document.math import Math, ratio
from symbn.document.math import product as side_by_side
from symbn.engine.problem import Problem
from symbn.model.events import variables_of
from symbn.model.gates import States
from symbn.model.questions import Probability
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import by_cells, charts, undefined_blocks
from symbn.questions.probability.explain.normalising import dividing, normalising_lines, totals
from symbn.questions.probability.posterior import Posterior, Summation, axes_of
from symbn.working import conditioning, derivation
from symbn.working.conditioning import LeftSide, indicators, joint_of, ruled_out
from symbn.working.definitions import definition_steps, in_pieces
from symbn.working.elimination import abridged, largest_factor, operations, work_table
from symbn.working.factors import EXAM_TABLES, Factors, World, argument, table_term
from symbn.working.notation import Notation, count_text
from symbn.working.results import outcomes, short, sides
from symbn.working.style import Style

_ROWS_LISTED = 1024
_VARIABLES_OF_A_JOINT = 5


def explain(solved: Solved[Posterior], style: Style) -> list[Block]:
    problem, result, question = solved.problem, solved.result, solved.result.question
    write = Notation(result.model, style)
    blocks: list[Block] = [Heading(write.probability(question))]
    if style.figures:
        from symbn.working.pictures import question_figure  # A plain answer starts sooner without it.

        unused = conditioning.barren(result.sums[0].sum_product.selection)
        blocks += question_figure(
            style, problem.model, _asked(result), question.given, question.actions, roles=dict.fromkeys(unused, "faded")
        )
    if style.working:
        blocks += steps(problem, result, style)
    if result.values is None:
        return [*blocks, Conclusion(tuple(_expression(problem, result, write)))]
    values, more = style.cut(result.values, _ROWS_LISTED)
    cells = zip(_cells(result), values, strict=False)
    lines = outcomes(write, [(write.p(*sides(write, question, at)), value) for at, value in cells])
    if more:
        lines.append(Paragraph(f"These are the first {len(values):,} of {len(result.values):,} rows{style.more}."))
    if result.counted and not style.working:
        lines.append(Paragraph(_work(problem, result, _plans(result, write))))
    return [*blocks, Conclusion((*lines, *undefined_blocks(solved, write))), *charts(write, question, result.value)]


def steps(problem: Problem, result: Posterior, style: Style) -> list[Block]:
    """The working alone, which other questions share."""
    write = Notation(result.model, style)
    if added := by_cells(problem, style, [result.question]):
        return added
    if isinstance(result.shortcut, list):
        first, *later = (steps(problem, each, style) for each in result.shortcut)
        return [*first, *(block for blocks in later for block in (blocks[1:] if blocks[0] == first[0] else blocks))]
    if result.shortcut is not None:
        from symbn.questions.probability.explain.cases import shortcut_steps

        return list(shortcut_steps(problem, result, result.shortcut, write))
    return [*conditioning.preliminaries(write, problem.model), *_working(problem, result, write)]


def _working(problem: Problem, result: Posterior, write: Notation) -> Iterator[Block]:
    plans = _plans(result, write)
    if problem.model.definitions:
        from symbn.questions.probability.explain.defined import by_parent

        yield from definition_steps(write, problem.model, selections := [each.selection for each in plans])
        if in_pieces(selections):
            yield from by_parent(problem.model, result, plans, _cells(result))
            return
    if result.way == "normalised":
        yield from _normalised(problem, result, plans[0])
    elif result.way == "direct":
        yield from _direct(problem, result, plans[0], result.sums[0], short(write, result.question), "Write")
    else:
        definition, above, below = _as_ratio(write, result.question)
        yield NumberedStep("Write the conditional probability as a ratio.", (definition,))
        yield from _direct(problem, result, plans[0], result.sums[0], above, "For the numerator, write")
        yield from _direct(problem, result, plans[1], result.sums[1], below, "For the denominator, write")
        yield from dividing(result, plans[0], _cells(result))
    if result.counted:
        rule = (
            "Count the work. A product of k factors over c cells takes (k − 1) × c multiplications, "
            "and summing it down to r entries takes c − r additions."
        )
        eliminations = [] if problem.clauses.method == "enumeration" else plans
        tables = (work_table(each, each.plan.steps, counting=True) for each in eliminations)
        yield NumberedStep(rule, (*tables, Paragraph(("In all, ", _work(problem, result, plans)))))


def _asked(result: Posterior) -> tuple[int, ...]:
    return result.question.over + variables_of(result.question.event)


def _cells(result: Posterior) -> Iterator[World]:
    return result.model.worlds(axes_of(result.question))


def _plans(result: Posterior, write: Notation) -> list[Factors]:
    plans, first = [], 1
    for (selection, plan, _), inference in result.sums:
        plans.append(Factors(write, selection, plan, inference.working if inference else {}, first))
        first += len(plan.steps) - 1
    return plans


def _normalised_over(question: Probability, factors: Factors) -> Sequence[int]:
    return [variable for variable in factors.selection.keep if variable not in question.each] or factors.selection.keep


def _goals(question: Probability, factors: Factors) -> tuple[Line, LeftSide, LeftSide]:
    """The definition of a conditional, and the left side of the lines before and after anything cancels."""
    write, selection = factors.write, factors.selection
    kept = _normalised_over(question, factors)
    conditional = write.p([argument(write, v, selection.states, ()) for v in kept], sides(write, question)[1])
    joint = joint_of(write, selection, question.actions, selection.keep)
    before = conditioning.normalised_goal(write, conditional, joint, cancelled=False)
    after = conditioning.normalised_goal(write, conditional, joint, cancelled=bool(selection.cancelled))
    definition = before.line([joint])
    if write.style.notation == "plain":
        definition = Line(conditional, "=", ratio(joint, joint_of(write, selection, question.actions, question.each)))
    only = indicators(write, selection)
    return definition, before._replace(indicators=only), after._replace(indicators=only)


def _normalised(problem: Problem, result: Posterior, factors: Factors) -> Iterator[Block]:
    """A sum of products that is divided by its own total."""
    write, selection, (summation,) = factors.write, factors.selection, result.sums
    if not selection.tables:
        settled = write.listed([write.value(v, selection.states[v][0]) for v in selection.keep])
        yield NumberedStep(("The evidence leaves only ", settled, " possible, so there is nothing to sum."))
        return
    definition, before, goal = _goals(result.question, factors)
    notes = conditioning.explaining_away(write, selection, _asked(result)) + ruled_out(write, selection, selection.keep)
    sentence: Inline = "Condition on the evidence, and write the joint by the chain rule."
    if not factors.has_tables or problem.clauses.symbols == "*":
        yield from _in_joint_entries(result, factors)
    yield derivation.opening(factors, sentence, [definition], before, notes)
    yield from derivation.summing(factors, goal, summation.sum_product.ordered_by, problem.clauses.order)
    yield from derivation.enumerating(factors)
    if not factors.has_tables:
        over = "Normalise: divide by the sum over ", write.named(_normalised_over(result.question, factors)), "."
        yield NumberedStep(over, (Equations((_normalised_line(result, factors),)),) if factors.hidden else ())
        return
    found, last, formula = totals(factors, summation), factors.plan.steps[-1], None
    body = *derivation.product_lines(factors, None, found), *normalising_lines(result, factors, found, goal)
    if last.eliminated:
        sentence = "Add the worlds for each state of ", write.named(selection.keep), ", and normalise."
    elif not factors.hidden:
        sentence = "Put in the numbers, and normalise."
    else:
        sentence = "Multiply what remains, and normalise." if len(last.operands) > 1 else "Normalise what remains."
        formula = goal.formula(derivation.last_product(factors))
    yield NumberedStep(sentence, body, formula)


def _in_joint_entries(result: Posterior, factors: Factors) -> Iterator[Block]:
    """With no numbers to put in, a small question starts from the definition: a ratio of sums of the joint."""
    model = factors.write.model
    if len(model.variables) <= _VARIABLES_OF_A_JOINT and not (model.gates or model.actions):
        ratios = (_ratio_of_sums(result, factors, model.graph.order, as_joint=each) for each in (True, False))
        sentence = "By definition it is a ratio of sums of the joint's entries, and each entry is a product."
        yield NumberedStep(sentence, (chain(_as_asked(result, factors)[0], *ratios),))


def _ratio_of_sums(result: Posterior, factors: Factors, variables: Sequence[int], *, as_joint: bool = False) -> Math:
    """The product of these variables' tables or else their joint, summed, over its sum for every answer."""
    write, selection = factors.write, factors.selection
    states, sides = {**write.model.certain, **selection.observed}, []
    hidden = [v for v in variables if v not in selection.keep and len(states.get(v, ())) != 1]
    above = hidden, {**states, **_as_asked(result, factors)[1]}
    for bound, known in above, ([*_normalised_over(result.question, factors), *hidden], states):
        terms = [table_term(write, v, known, bound) for v in variables]
        if as_joint:
            terms = [write.p(argument(write, v, known, bound) for v in variables)]
        only = () if bound is not hidden or _as_asked(result, factors)[1] else indicators(write, selection)
        sides.append(side_by_side(*only, *write.sums(bound, selection.observed), *terms))
    return ratio(*sides)


def _as_asked(result: Posterior, factors: Factors) -> tuple[Math, States]:
    """The left side with the states that are asked for, or with bare names if some event allows several."""
    if all(len(states) == 1 for states in result.asked.values()):
        return short(factors.write, result.question), result.asked
    return _goals(result.question, factors)[2].left, {}


def _normalised_line(result: Posterior, factors: Factors) -> Line:
    """P(Y | z) = f₅(Y) / Σ_y f₅(y)."""
    selection, last, (left, asked) = factors.selection, factors.plan.steps[-1], _as_asked(result, factors)
    at_states = replace(factors, selection=selection._replace(states={**selection.states, **asked}))
    total = replace(last, eliminated=(*_normalised_over(result.question, factors), *last.eliminated))
    above, below = derivation.last_product(at_states), abridged(factors, factors.summed(total))
    only = () if asked else indicators(factors.write, selection)
    return Line(left, "=", ratio(side_by_side(*only, *above), side_by_side(*below)))


def _direct(
    problem: Problem, result: Posterior, factors: Factors, summation: Summation, left: Math, verb: str
) -> Iterator[Block]:
    """A sum of products that is not divided by anything."""
    write, selection = factors.write, factors.selection
    goal = LeftSide(left, indicators=indicators(write, selection))
    joint = joint_of(write, selection, result.question.actions, selection.keep)
    lead = [Line(left, "=", joint)] if result.model.gates and joint != left else []
    summed = ", and sum over the other variables" if factors.hidden or conditioning.barren(selection) else ""
    notes = ruled_out(write, selection, selection.keep)
    yield derivation.opening(factors, f"{verb} the joint by the chain rule{summed}.", lead, goal, notes)
    yield from derivation.summing(factors, goal, summation.sum_product.ordered_by, problem.clauses.order)
    yield from derivation.enumerating(factors)
    if not factors.has_tables:
        return
    body = tuple(derivation.product_lines(factors, left, totals(factors, summation)))
    last = factors.plan.steps[-1]
    if last.eliminated:
        yield NumberedStep("Add the worlds.", body)
    elif not factors.hidden:
        yield NumberedStep("Put in the numbers.", body)
    else:
        yield derivation.multiplying(factors, goal, body)


def _as_ratio(write: Notation, question: Probability) -> tuple[Block, Math, Math]:
    """P(event | evidence) = P(event, evidence) / P(evidence), and the two sides of that ratio."""
    head, _ = sides(write, question)
    _, given = sides(write, Probability(given=question.given, each=question.each))
    above, below = (write.p(part, write.done(question.actions)) for part in (head + given, given))
    return Equations((Line(short(write, question), "=", ratio(above, below)),)), above, below


def _work(problem: Problem, result: Posterior, plans: Sequence[Factors]) -> Inline:
    """The operations up to the last product, then those that turn it into the answer."""
    model, question, text = result.model, result.question, f"{operations(plans)}."
    if problem.clauses.method == "enumeration":
        last = [step for factors in plans for step in factors.plan.steps]
        text = (
            " + ".join(f"{max(0, len(step.operands) - 1):,} × {count_text(step.cells)}" for step in last) + f" = {text}"
        )
    rows = model.cells(axes_of(question))
    if result.way == "normalised":
        cells, totals = plans[0].plan.cells(plans[0].plan.outputs[0]), model.cells(question.each)
        sums = max(0, cells - totals) + rows * (prod(map(len, result.asked.values())) - 1)
        text += f" Normalising then takes {count_text(sums, 'addition')} and {count_text(rows, 'division')}."
    elif result.way == "ratio":
        text += f" The ratio then takes {count_text(rows, 'division')}."
    return text if problem.clauses.method == "enumeration" else (text, " ", largest_factor(plans))


def _expression(problem: Problem, result: Posterior, write: Notation) -> Iterator[Block]:
    """The answer where there is no value: the sum of products, its factors, and why it stops there."""
    plans = _plans(result, write)
    if result.way == "normalised":
        goals = [_goals(result.question, plans[0])[2]]
    elif result.way == "direct":
        goals = [LeftSide(short(write, result.question))]
    else:
        definition, above, below = _as_ratio(write, result.question)
        goals = [LeftSide(above), LeftSide(below)]
        yield definition
    if large := in_pieces([each.selection for each in plans]):
        from symbn.questions.probability.explain.defined import factored

        yield from factored(problem.model, result, plans)
    else:
        for factors, goal in zip(plans, goals, strict=True):
            yield from _unevaluated(result, factors, goal._replace(indicators=indicators(write, factors.selection)))
    if not write.style.working:
        yield from conditioning.gate_meanings(write)
        if not large and any(factors.hidden for factors in plans):
            yield Paragraph(_work(problem, result, plans))
    needed = dict.fromkeys(table for factors in plans for table in factors.selection.tables)
    if missing := [table for table in needed if result.model.tables[table] is None]:
        if any(table is not None for table in problem.model.tables) or not write.style.working:
            yield Paragraph(("It stays in this form, since no table is given for ", write.named(missing), "."))
    else:
        yield Paragraph(
            f"Expanding the formula could take more than {limits.FORMULA_TERMS:,} terms, so it stays factored."
            + ("" if write.style.working else " It can be evaluated, or differentiated, at values given by `with`.")
        )


def _unevaluated(result: Posterior, factors: Factors, goal: LeftSide) -> Iterator[Block]:
    """One sum of products: nested, then by its last factors, with a table of those."""
    write, selection, earlier = factors.write, factors.selection, factors.plan.steps[:-1]
    last = _normalised_line(result, factors) if result.way == "normalised" else None
    if last and not factors.hidden and goal.left == side_by_side(*factors.flat()):
        tables = [v for v in write.model.graph.order if v in selection.tables + selection.cancelled]
        if write.style.fits(len(tables), EXAM_TABLES):
            yield Equations((last._replace(right=_ratio_of_sums(result, factors, tables)),))
        yield Paragraph(("This reduces to ", last.left or "", " as its own table gives it."))
        return
    nested = [goal.line(factors.nested())] if earlier and factors.readable else []
    yield conditioning.equations(*nested, last or goal.line(derivation.last_product(factors)))
    if earlier and not write.style.working:
        yield work_table(factors, earlier)
