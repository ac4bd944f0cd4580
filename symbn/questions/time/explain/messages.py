"""Filtering, prediction and smoothing: predict and update, then the backward messages."""

from collections.abc import Iterator, Sequence
from functools import partial

from symbn.document.blocks import Block, NumberedStep, Paragraph
from symbn.document.math import big, product
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import retold
from symbn.questions.time import chain as c
from symbn.questions.time.chain import Chain
from symbn.questions.time.explain.vectors import evidence, indices, key, mixture, names, numbers, worked
from symbn.questions.time.messages import SLICES_WORKED, BackwardStep, Filtered, ForwardStep, Passes, messages
from symbn.working.factors import Shown, combined
from symbn.working.notation import Notation
from symbn.working.style import Style


def explain(solved: Solved[Filtered], style: Style) -> list[Block]:
    most = style.most(SLICES_WORKED)
    result = solved.result if most == SLICES_WORKED else messages(solved.problem, solved.result.answer.question, most)
    return retold(solved, style, _working(Notation(solved.problem.model, style), result))


def passing(write: Notation, passes: Passes) -> Iterator[Block]:
    """The forward messages, the backward ones, and their product in each asked slice that has both."""
    chain, asked, forward, backward = passes
    yield key(write, chain, forward[-1].time)
    yield from filtering(write, chain, forward)
    for step, previous in zip(backward, [None, *backward], strict=False):
        if previous and previous.time > step.time + 1:
            yield Paragraph(f"The backward messages for slices {previous.time - 1} to {step.time + 1} go the same way.")
        yield _backward(write, chain, step, is_first=previous is None)
    beliefs, backs = {step.time: step.after for step in forward}, {step.time: step.message for step in backward}
    for time in sorted(beliefs.keys() & backs.keys() & set(asked)):
        state, later = names(write, chain.state(time)), evidence(write, chain, time + 1)
        formula = product(write.alpha, write.p(state, evidence(write, chain, end=time)), write.p(later, state))
        both = beliefs[time], backs[time]
        lines, belief = _weighed(write, *both), c.normalised(c.times(*both))
        body = worked(write, write.p(state, evidence(write, chain)), formula, lines, belief)
        yield NumberedStep(f"Smooth slice {time}: multiply its two messages, and normalise.", (body,))


def _working(write: Notation, result: Filtered) -> Iterator[Block]:
    chain, question, (time,) = result.passes.chain, result.answer.question, result.passes.asked
    yield from passing(write, result.passes)
    everything = evidence(write, chain)
    if result.reading is not None:
        head = names(write, question.over) + write.events(question.event)
        index = indices(write, chain.state(time), question.event, question.given)
        formula = product(big("Σ", *index), write.p(head, index), write.p(index, everything))
        values, line = c.mixed(result.belief, result.reading), mixture(write, result.reading, result.belief)
        body = worked(write, write.p(head, everything), formula, [line], values)
        yield NumberedStep(f"Sum over the states of slice {time}.", (body,))


def filtering(write: Notation, chain: Chain, steps: Sequence[ForwardStep]) -> Iterator[Block]:
    """The first belief, and for each slice a prediction and any update."""
    reached = chain.first - 1
    for step in steps:
        now, before = chain.state(step.time), chain.state(max(chain.first, step.time - 1))
        earlier, state = evidence(write, chain, end=step.time - 1), names(write, now)
        predicted, start = write.p(state, earlier), write.p(names(write, before), earlier)
        if step.is_observed:
            body = worked(write, write.p(state, evidence(write, chain, end=step.time)), None, [], step.after)
            yield NumberedStep(f"The state of slice {step.time} is observed, so start there.", (body,))
        elif step.transition is None or reached < step.time - 1:
            skipped = f"Slices {reached + 1} to {step.time - 1} go the same way, and give this."
            sentence = "Start from the prior." if step.transition is None else skipped
            yield NumberedStep(sentence, (worked(write, start, None, [], step.before),))
        if step.transition is not None:
            moving = [variable for variable in before if variable not in now]
            index = [indices(write, [v], chain.given)[0] if v in moving else write.variable(v) for v in before]
            new = names(write, (variable for variable in now if variable not in before))
            formula = product(
                big("Σ", *indices(write, moving, chain.given)), write.p(new, index), write.p(index, earlier)
            )
            body = worked(write, predicted, formula, [mixture(write, step.transition, step.before)], step.predicted)
            yield NumberedStep(f"Predict slice {step.time} from slice {step.time - 1}.", (body,))
        if step.likelihood is not None:
            formula = product(write.alpha, write.p(write.events(step.seen), state), predicted)
            left = write.p(state, evidence(write, chain, end=step.time))
            lines = _weighed(write, step.likelihood, step.predicted)
            if step.separately:
                lines.insert(0, _alpha(write, *step.separately, step.predicted))
            sentence = f"Update on the evidence of slice {step.time}, and normalise."
            yield NumberedStep(sentence, (worked(write, left, formula, lines, step.after),))
        reached = step.time


def _weighed(write: Notation, left: c.Vector, right: c.Vector) -> list[Shown]:
    """α ⟨0.9, 0.2⟩ ⟨0.5, 0.5⟩, then α ⟨0.45, 0.1⟩."""
    return [_alpha(write, left, right), _alpha(write, c.times(left, right))]


def _alpha(write: Notation, *vectors: c.Vector) -> Shown:
    return combined(partial(product, write.alpha), (numbers(write, each) for each in vectors))


def _backward(write: Notation, chain: Chain, step: BackwardStep, is_first: bool) -> Block:
    now, after = chain.state(step.time), chain.state(step.time + 1)
    state, new = names(write, now), indices(write, (variable for variable in after if variable not in now), chain.given)
    index = names(write, chain.constants) + new
    parts = [write.events(step.seen), evidence(write, chain, step.time + 2)]
    formula = product(big("Σ", *new), *(write.p(part, index) for part in parts if part), write.p(new, state))
    factors = [step.later] if step.likelihood is None else [step.likelihood, step.later]
    line = mixture(write, list(zip(*step.transition, strict=True)), *factors)
    body = worked(write, write.p(evidence(write, chain, step.time + 1), state), formula, [line], step.message)
    ending = " After the last evidence, the message is all ones." if is_first else ""
    return NumberedStep(f"Pass the backward message from slice {step.time + 1} to slice {step.time}.{ending}", (body,))
