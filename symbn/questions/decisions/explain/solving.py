"""EU, MEU and VPI: the value, the policy, and what information is worth."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from symbn.algebra.digits import terminating_text
from symbn.algebra.formula import Formula
from symbn.algebra.roots import Real, Root, decimal_of
from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Cell, Conclusion, Heading, Inline, NumberedStep, Paragraph, Tabular
from symbn.document.math import Part, Word, call, joined, row, sub
from symbn.questions.decisions import ExpectedUtility, InformationValue, MaximumUtility
from symbn.questions.decisions.diagrams import DecisionQuestion
from symbn.questions.decisions.explain.induction import Worked, either
from symbn.questions.decisions.policy import InformationPurchase, Rule
from symbn.questions.decisions.solving import Alternatives, Decision, Outcome, Solution
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import undefined_blocks
from symbn.working.brackets import bracketed
from symbn.working.factors import Shown, shown
from symbn.working.notation import Notation
from symbn.working.pictures import question_figure
from symbn.working.reals import defining, is_short, real
from symbn.working.results import equation
from symbn.working.style import Style

_RULES_SHOWN = 100
_TESTS_SHOWN = 8
_PIECES_WORKED = 4


def explain(solved: Solved[Decision | Alternatives], style: Style) -> list[Block]:
    result = solved.result
    write, question = Notation(result.model, style), result.question
    if isinstance(result, Alternatives):
        return list(_options(solved, result, write))
    name = write.expression(question)
    blocks: list[Block] = [Heading(name)]
    if style.working:
        asked = question.variables if isinstance(question, InformationValue) else ()
        blocks += question_figure(style, solved.problem.model, asked, question.given)
        if result.outcome is not None:
            blocks += _working(write, question, result.outcome)
        pieces, more = style.cut(result.pieces, _PIECES_WORKED)
        for low, high, found in pieces:
            blocks += [Heading(_range(write, result.letter, low, high), 3), *_working(write, question, found)]
        if more:
            blocks.append(Paragraph("The other ranges are worked in the same way."))
    body = [] if result.outcome is None else list(_answer(write, question, result.outcome))
    for low, high, (value, policy) in result.ranges:
        where = Paragraph((_range(write, result.letter, low, high), ":"))
        body += [where, equation(write, name, value), *_policy(write, policy)]
    body += defining(write, [end for part in result.ranges for end in (part.low, part.high) if end is not None])
    return [*blocks, Conclusion((*body, *undefined_blocks(solved, write)))]


def _options(solved: Solved[Decision | Alternatives], result: Alternatives, write: Notation) -> Iterator[Block]:
    """Each action's working in turn, and their expected utilities together."""
    yield Heading(write.expression(result.question))
    answers: list[Block] = []
    if write.style.working:
        yield from question_figure(write.style, solved.problem.model, (), result.question.given)
    for each in result.each.values():
        part = Solved(solved.problem, each.question, solved.home, each)
        _, *working, answer = explain(part, write.style._replace(figures=False))
        assert isinstance(answer, Conclusion)
        yield from working
        answers += answer.body
    yield Conclusion(tuple(answers))


def _range(write: Notation, letter: str, low: Real | None, high: Real | None) -> Inline:
    """`For 0 ≤ p ≤ 1/3`. Pieces meet where two policies are equally good, so each includes its ends."""
    if not (ends := [end for end in (low, high) if end is not None]):
        return "For any ", write.letter(letter)
    lower: list[Part] = [] if low is None else [real(write, low), "≤"]
    upper: list[Part] = [] if high is None else ["≤", real(write, high)]
    about = ""
    if any(is_short(write, end) and (isinstance(end, Root) or not terminating_text(end)) for end in ends):
        about = f" (about {' to '.join(decimal_of(end).rounded_text(write.style.digits) for end in ends)})"
    return "For ", row(*lower, write.letter(letter), *upper), about


def _working(write: Notation, question: DecisionQuestion, outcome: Outcome) -> Iterator[Block]:
    solution, uninformed = outcome
    evidence, name = write.events(question.given), write.expression(question)
    if not isinstance(question, InformationValue):
        done = write.values(question.actions) if isinstance(question, ExpectedUtility) else []
        yield from Worked(write, solution, done + evidence).steps(name)
        return
    assert uninformed is not None
    seeing = row(Word("seeing "), write.variables(question.variables))
    without, given = write.expression(MaximumUtility(question.given)), sub("MEU", seeing)
    given = call(given, *evidence) if evidence else given
    yield Heading(("Without seeing ", write.named(question.variables)), 3)
    yield from Worked(write, uninformed, evidence).steps(without)
    yield Heading(("Seeing ", write.named(question.variables)), 3)
    # A decision that comes before the news counts on it, which a question about its EU would not.
    waiting = dict.fromkeys(_before_the_news(solution, uninformed), sub("EU", seeing))
    yield from Worked(write, solution, evidence, waiting if len(waiting) < len(solution.stages) else {}).steps(given)
    values = solution.value, uninformed.value
    gain = _difference(write, *values)
    line = gain.ending, shown(write, outcome.value).after(gain)
    formula = row(name, "=", given, "-", without)
    yield NumberedStep("The value of the information is the difference.", (Tabular((line,)),), formula)


def _before_the_news(informed: Solution, uninformed: Solution) -> list[int]:
    """The first decisions, as far as they know no more in one solution than in the other."""
    ours, theirs = informed.diagram, uninformed.diagram
    return list(takewhile(lambda d: set(ours.free(ours.seen[d])) == set(theirs.free(theirs.seen[d])), ours.seen))


def _difference(write: Notation, left: Scalar, right: Scalar) -> Shown:
    first, second = shown(write, left), shown(write, right)
    return Shown(row(first.math, "-", bracketed(second.math)), first.exact and second.exact)


def _answer(write: Notation, question: DecisionQuestion, outcome: Outcome) -> Iterator[Block]:
    solution, uninformed = outcome
    yield equation(write, write.expression(question), outcome.value)
    if not isinstance(question, InformationValue):
        yield from _policy(write, solution.policy)
        yield from _tests(write, solution.tests)
        return
    assert uninformed is not None
    seen = write.named(question.variables)
    if len(_before_the_news(solution, uninformed)) == len(solution.stages):
        yield Paragraph(("Seeing ", seen, " at that point tells no decision anything that it does not know already."))
    elif not outcome.value:
        yield Paragraph(("No finding about ", seen, " could change the best action."))
    else:
        change = write.number(uninformed.value), " to ", write.number(solution.value)
        about = "" if write.is_exact(solution.value) and write.is_exact(uninformed.value) else "about "
        yield Paragraph(("Seeing ", seen, f" takes the expected utility from {about}", *change, "."))
        yield from _policy(write, solution.policy)


def _policy(write: Notation, policy: Sequence[Rule]) -> Iterator[Block]:
    most = write.style.most(_RULES_SHOWN)
    rows: list[tuple[Cell, ...]] = []
    for decision, situation, actions in policy[:most]:
        if situation:
            states = [write.state(decision, action) for action in actions]
            rows.append((write.variable(decision), joined(",", write.values(situation)), either(states)))
        else:
            yield Paragraph(("The best action is ", either([write.value(decision, a) for a in actions]), "."))
    if rows:
        yield Tabular(tuple(rows), ("Decision", "When", "Best action"))
    if len(policy) > most:
        yield Paragraph(f"These are the first {most} of the policy's {len(policy):,} rows{write.style.more}.")


def _tests(write: Notation, tests: Sequence[InformationPurchase]) -> Iterator[Block]:
    listed, more = write.style.cut(tests, _TESTS_SHOWN)
    for test in listed:
        when: Inline = ("When ", joined(",", write.values(test.situation)), ", the") if test.situation else "The"
        if write.style.working and (gain := _difference(write, *test.gross)).exact:
            worth: Inline = row(gain.math, shown(write, test.worth).ending)
        else:
            worth = ("" if write.is_exact(test.worth) else "about ", write.number(test.worth))
        action, baseline = write.values([(test.decision, test.action), (test.decision, test.baseline)])
        comparison = " information from ", action, ", against ", baseline, ", is worth ", worth
        yield Paragraph((when, *comparison, " and costs ", write.number(test.cost), _verdict(test)))
    if more:
        yield Paragraph(f"Worth and cost are left out for {more:,} more cases{write.style.more}.")


def _verdict(test: InformationPurchase) -> str:
    if not test.worth:
        return ". No finding could change the best action."
    if isinstance(gain := test.worth - test.cost, Formula):
        return "."
    return ", so it pays." if gain > 0 else ", so it does not pay." if gain < 0 else ", so it breaks even."
