"""The derivation of an effect's formula, or the hedge that forbids one."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Inline, Line, NumberedStep, chain
from symbn.document.math import Math, Name, call, fenced, product, row
from symbn.graph.causes import Part, Reduction
from symbn.model.questions import Sum
from symbn.questions.causes.explain.adjustment import criterion
from symbn.questions.causes.identification import Identification
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import blocks_of
from symbn.working.graphs import braced, independence_math, names, set_figure, some
from symbn.working.notation import Notation
from symbn.working.results import conclusion, left_out
from symbn.working.style import Style

_DISTRICTS_SHOWN = 40


def explain(solved: Solved[Identification], style: Style) -> Iterator[Block]:
    result, write = solved.result, Notation(solved.result.model, style)
    effect, asked = result.effect, write.probability(result.question.of)
    yield Heading(call("identify", asked))
    yield from set_figure(write, effect.treatments | effect.outcomes, result.through, "summed over")
    if style.working:
        yield from _districts(result, result.reduction, write) if result.reduction else _doors(result, write)
    if not result.lines:
        why = "Two models can agree on all that is observed and differ on this effect."
        yield conclusion(f"Not identified, since {result.reason}. {why}")
        return
    if result.arithmetic is not None:
        yield from (block for block in blocks_of(result.arithmetic, style) if isinstance(block, NumberedStep))
    elif style.working and result.answer is not None:
        yield NumberedStep(
            "The formula is too long to work out, or has an impossible condition. Use the tables instead."
        )
    numbers = [] if result.answer is None else blocks_of(result.answer, style._replace(working=False, figures=False))
    values = [line for block in numbers if isinstance(block, Conclusion) for line in block.body]
    yield conclusion(
        ("Identified: ", _how(result, write), "."), chain(asked, write.expression(result.lines[-1])), *values
    )


def _how(result: Identification, write: Notation) -> Inline:
    match result.method:
        case "no effect":
            return "the action has no effect"
        case "back door":
            return "by the back door, adjusting for ", write.named(result.through) or "nothing"
        case "front door":
            return "by the front door, through ", write.named(result.through)
        case "ID":
            return "by the ID algorithm"


def _doors(result: Identification, write: Notation) -> Iterator[Block]:
    effect, through = result.effect, result.through
    treatments, outcomes, given = map(sorted, (effect.treatments, effect.outcomes, effect.given))
    x, y, m = some(write, treatments), some(write, outcomes), some(write, through)
    reasons: list[Inline]
    if result.method == "no effect":
        apart = independence_math(write, outcomes, treatments, given)
        reasons = [
            ("Rule 3 deletes the action: ", apart, " without the arcs into any action with nothing given below.")
        ]
    elif result.method == "back door":
        yield from criterion(write, effect, [through])
        reasons = [("Rule 2: with its back doors blocked, to set ", x, " is to see it.")]
        if through:
            reasons = [("Condition on ", m, "."), *reasons, ("Rule 3: ", x, " has no effect on ", m, ".")]
    else:
        yield NumberedStep(("No set blocks the back doors from ", x, ", but ", m, " meets the front-door criterion."))
        yield NumberedStep(("Every directed path from ", x, " to ", y, " passes through ", m, "."))
        seen = "No back door is open from ", x, " to ", m, ", so by rule 2 to set ", x, " is to see it there. "
        beyond = "Beyond ", m, ", rule 2 turns seeing it into setting it, and rule 3 then deletes the first action."
        adjusted = x, " blocks every back door from ", m, " to ", y, ", so adjust for it."
        reasons = [("Condition on ", m, "."), (seen, beyond), adjusted]
    for at, (reason, line) in enumerate(zip(reasons, result.lines, strict=True)):
        left = None if at else write.probability(result.question.of)
        yield NumberedStep(reason, (chain(left, write.expression(line)),))


def _districts(result: Identification, reduction: Reduction, write: Notation) -> Iterator[Block]:
    def q(part: Part) -> Math:
        return row(Name("Q"), fenced(*names(write, sorted(part)), brackets="[]"))

    effect, hedge = result.effect, reduction.hedge
    done, given = sorted(effect.treatments | reduction.exchanged), sorted(effect.given - reduction.exchanged)
    yield NumberedStep("Neither the back-door nor the front-door criterion is met, so run the ID algorithm.")
    if reduction.exchanged:
        yield NumberedStep(("By rule 2, to see ", write.named(sorted(reduction.exchanged)), " here is to set it."))
    if given:
        yield NumberedStep(("Find the effect jointly with ", write.named(given), ", and normalise it at the end."))
    targets, asked = [descent.target for descent in reduction.descents], sorted(effect.outcomes.union(given))
    others = sorted(set[int]().union(*targets).difference(asked))
    split = (
        "Without what is set, keep the outcomes and their ancestors, and split them into districts: the groups that "
        "hidden causes join. Q[S] is the distribution of S when all else that is observed is set."
    )
    left = write.p(names(write, asked), [call("do", *names(write, done))])
    yield NumberedStep(split, (chain(left, product(*write.sums(others), *map(q, targets))),))
    shown, more = write.style.cut([hedge] if hedge else reduction.descents, _DISTRICTS_SHOWN)
    for target, parts in shown:
        for at, part in enumerate(parts):
            it, of, before = braced(write, sorted(part)), some(write, sorted(target)), q(parts[at - 1])
            sentence: Inline
            if not at:
                sentence = "In the whole graph, ", of, " lies in the district ", it, ": take its chain-rule factors."
            elif at % 2:
                sentence = "Within that, ", of, " and its ancestors are ", it, ": sum the rest out of ", before, "."
            else:
                sentence = "Within those, its district is ", it, ": take its chain-rule factors of ", before, "."
            lines = () if hedge else (Line(q(part), "=", write.expression(result.factors[part])),)
            yield NumberedStep(sentence, (Equations(lines),) if lines else ())
    yield from left_out(write.style, more, "district")
    if hedge:
        yield NumberedStep("It is one district, and all of it is an ancestor, so neither step can make it smaller.")
        return
    formula = result.lines[-1]
    summed = {index.variable for index in formula.over} if isinstance(formula, Sum) else set()
    idle = sorted(summed.difference(others))
    mean = (" Its value is the same for every state of ", write.named(idle), ", so take the average.") if idle else ""
    yield NumberedStep(("Put these into the product.", mean))
