"""Independence in the numbers."""

from collections.abc import Iterator
from fractions import Fraction

from symbn.algebra.formula import Formula
from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Equations, Heading, Inline, NumberedStep, Tabular
from symbn.document.math import Math, joined, product, row
from symbn.engine.problem import Problem
from symbn.model.events import Is, all_of
from symbn.model.questions import Probability
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import by_cells
from symbn.questions.probability.explain import posterior
from symbn.questions.structure import Independence
from symbn.questions.structure.independence import Comparison, Independent
from symbn.working.brackets import times
from symbn.working.factors import Shown, World, rounded, shown, sum_of_products, worked_line
from symbn.working.graphs import some
from symbn.working.notation import Notation
from symbn.working.pictures import question_figure
from symbn.working.results import conclusion, outcome_line
from symbn.working.style import Style

_LARGEST_DENOMINATOR = 10_000


def explain(solved: Solved[Independent], style: Style) -> Iterator[Block]:
    return independence_blocks(solved.problem, solved.result, style)


def independence_blocks(problem: Problem, result: Independent, style: Style) -> Iterator[Block]:
    """The heading, any working, and the conclusion."""
    write, question, witness = Notation(result.model, style), result.question, result.witness
    sides = some(write, question.left), some(write, question.right)
    condition = condition_of(write, question, {})
    after = (" given ", joined(",", condition)) if condition else ()
    yield Heading(("Is ", sides[0], " independent of ", sides[1], *after, "?"))
    if style.working:
        given = all_of([question.given, *(Is(variable, ()) for variable in question.each)])
        yield from question_figure(style, problem.model, question.left + question.right, given)
        parts = question.left + question.right, question.left, question.right
        asked = [Probability(over=part, given=question.given, each=question.each) for part in parts]
        added = by_cells(problem, style, asked)
        if not added and result.joint is not None:
            added = [*posterior.steps(problem, result.joint, style), _margins(result, write)]
        yield from _steps(result, write, added)
    if witness is not None:
        joint, left, right = _terms(write, question, witness.states)
        lines = outcome_line(write, joint, witness.joint), outcome_line(write, product(left, right), witness.product)
        general = " in general" if isinstance(witness.joint - witness.product, Formula) else ""
        yield conclusion(f"Not independent{general}: these two differ.", Equations(lines))
    elif result.separated:
        yield conclusion("Independent: they are d-separated, so it holds whatever the numbers.")
    else:
        letters = " for all values of the letters" if result.model.letters else ""
        graph = "" if result.model.joints else ", though the graph does not guarantee it"
        yield conclusion(f"Independent in these tables{letters}{graph}.")


def condition_of(write: Notation, question: Independence, states: World) -> list[Math]:
    return write.events(question.given) + write.at(dict.fromkeys(question.each), states)


def _terms(write: Notation, question: Independence, states: World) -> list[Math]:
    """P(x, y | z), P(x | z) and P(y | z); with no states, for the variables themselves."""
    parts = question.left + question.right, question.left, question.right
    return [write.p(write.at(dict.fromkeys(part), states), condition_of(write, question, states)) for part in parts]


def _steps(result: Independent, write: Notation, added: list[Block]) -> Iterator[Block]:
    if result.separated and not result.rows:
        yield NumberedStep("Look at the graph first. Every path between them is blocked, so no numbers are needed.")
        return
    joint, left, right = _terms(write, result.question, {})
    graph = "They are d-separated, and the numbers must agree." if result.separated else "They are not d-separated."
    rule = "To be independent, every row must have"
    yield NumberedStep(
        rule if result.model.joints else f"{graph} {rule}", formula=row(joint, "=", product(left, right))
    )
    rows = result.rows or ([result.witness] if result.witness else [])
    yield from added
    sentence = "Compare." if added else "Find the joint by elimination, sum it down to each side, and compare."
    if not result.rows:
        sentence += " The rows are too many to list; " + ("this is the first that differs." if rows else "all agree.")
    elif len(rows) < result.model.cells(rows[0].states):
        sentence += " Rows whose condition cannot happen are left out."
    header = (*map(write.variable, rows[0].states if rows else ()), joint, product(left, right), "")
    yield NumberedStep(sentence, (Tabular(tuple(_row(write, each) for each in rows), header),) if rows else ())


def _margins(result: Independent, write: Notation) -> NumberedStep:
    """Each side's probabilities, as sums of the joint's."""
    sums: dict[Math, tuple[Scalar, list[list[Shown]]]] = {}
    for side in 1, 2:
        for each in result.rows:
            name = _terms(write, result.question, each.states)[side]
            _, terms = sums.setdefault(name, (each.left if side == 1 else each.right, []))
            terms.append([_brief(write, each.joint)])
    lines = (worked_line(name, sum_of_products(terms), _brief(write, value)) for name, (value, terms) in sums.items())
    return NumberedStep("Sum the joint down to each side.", (Equations(tuple(lines)),))


def _row(write: Notation, comparison: Comparison) -> tuple[Inline, ...]:
    """The verdict is about the exact values, even where they are shown rounded."""
    joint, left, right, both = (_brief(write, value) for value in comparison[1:])
    worked = row(times([left.math, right.math]), both.after(left, right))
    states = (write.state(variable, state) for variable, state in comparison.states.items())
    verdict = "equal" if comparison.joint == comparison.product else "differ"
    return (*states, joint.cell, worked, verdict)


def _brief(write: Notation, value: Scalar) -> Shown:
    """Four numbers share a line here, so a fraction is rounded sooner than in other working."""
    is_long = isinstance(value, Fraction) and not write.style.fits(value.denominator, _LARGEST_DENOMINATOR)
    return rounded(write, value) if is_long else shown(write, value)
