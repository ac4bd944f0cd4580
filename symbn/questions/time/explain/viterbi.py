"""The most likely path: the best way into each state of each slice, and the trace back."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Inline, NumberedStep, Paragraph, Tabular
from symbn.document.math import Word, big, call, joined, product, ratio, row, sub
from symbn.model.events import fixed_by
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import retold
from symbn.questions.most_probable import MostProbable
from symbn.questions.time.explain.messages import filtering
from symbn.questions.time.explain.vectors import evidence, indices, key, names, state_label, worked
from symbn.questions.time.messages import SLICES_WORKED
from symbn.questions.time.viterbi import LikeliestPath, MaxStep, greatest, viterbi
from symbn.working.factors import combined, max_of_products, multiplied, rounded, shown
from symbn.working.notation import Notation
from symbn.working.style import Style


def explain(solved: Solved[LikeliestPath], style: Style) -> list[Block]:
    assert isinstance(solved.question, MostProbable)
    most = style.most(SLICES_WORKED)
    result = solved.result if most == SLICES_WORKED else viterbi(solved.problem, solved.question, most)
    return retold(solved, style, _working(Notation(solved.problem.model, style), result))


def _working(write: Notation, result: LikeliestPath) -> Iterator[Block]:
    chain, start, last = result.chain, result.start[-1].time, result.steps[-1]
    yield key(write, chain, last.time)
    yield from filtering(write, chain, result.start)
    yield Paragraph(("That is ", sub("m", start), ". Each later message holds the best path into each state."))
    yield from (_step(write, result, step) for step in result.steps)
    if last.time < result.last:
        yield Paragraph(f"Slices {last.time + 1} to {result.last} go the same way; then trace the best ways back.")
        return
    path = {**dict(fixed_by(chain.given)), **result.answer.best[0]}
    back = [state_label(write, {v: path[v] for v in chain.state(time)}) for time in range(last.time, start - 1, -1)]
    sentence: Inline = "Take the greatest entry of ", sub("m", last.time), ", and follow the best ways back."
    yield NumberedStep(sentence, formula=joined("←", back))
    best, early = greatest(last.message), evidence(write, chain, end=start)
    if later := evidence(write, chain, start + 1):
        line = combined(ratio, [rounded(write, best), rounded(write, result.scale)])
        formula = ratio(row(Word("max "), sub("m", last.time)), write.p(later, early))
        left = write.p([Word("path")], evidence(write, chain))
        sentence = "For the path's probability, divide by that of the later evidence, which filtering gives."
        yield NumberedStep(sentence, (worked(write, left, formula, [line], [best / result.scale]),))


def _step(write: Notation, result: LikeliestPath, step: MaxStep) -> Block:
    chain = result.chain
    now, before = chain.state(step.time), chain.state(step.time - 1)
    old = indices(write, (variable for variable in before if variable not in now))
    index, new = names(write, chain.constants) + old, names(write, (v for v in now if v not in before))
    sensed = [] if step.likelihood is None else [write.p(write.events(step.seen), names(write, now))]
    best = big("max", *old), write.p(new, index), call(sub("m", step.time - 1), *index)
    formula = row(call(sub("m", step.time), *names(write, now)), "=", product(*sensed, *best))
    origins, earlier, rows = list(chain.model.worlds(before)), [rounded(write, m) for m in step.before], []
    for at, world in enumerate(chain.model.worlds(now)):
        ways = max_of_products([shown(write, to[at]), m] for to, m in zip(step.transition, earlier, strict=True))
        line = multiplied([shown(write, step.likelihood[at]), ways]) if step.likelihood else ways
        value = rounded(write, step.message[at])
        source = write.listed([state_label(write, origins[each]) for each in step.sources[at]])
        rows.append((state_label(write, world), line.math, value.after(line), source if step.message[at] else "none"))
    table = Tabular(tuple(rows), ("State", "Working", "Value", "Best from"))
    return NumberedStep(f"Extend the best paths to slice {step.time}.", (table,), formula)
