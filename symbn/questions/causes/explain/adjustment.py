"""The back-door criterion, path by path."""

from collections.abc import Iterator, Sequence

from symbn.catalogue import form_of
from symbn.document.blocks import Block, Heading, Inline, NumberedStep, Tabular
from symbn.document.math import call
from symbn.graph.causes import CausalEffect
from symbn.graph.paths import Path, all_paths, unblockable_path
from symbn.questions.causes import Backdoors
from symbn.questions.causes.adjustment import Adjustment
from symbn.questions.dispatch import Solved
from symbn.working.graphs import braced, independence_math, listed_lines, path_math, set_figure, some, unblockable
from symbn.working.notation import Notation, there_are
from symbn.working.results import conclusion
from symbn.working.style import Style

_PATHS_LISTED = _SETS_CHECKED = 12


def explain(solved: Solved[Adjustment], style: Style) -> Iterator[Block]:
    result, write = solved.result, Notation(solved.result.model, style)
    effect, sets = result.effect, result.sets
    yield Heading(call(form_of(result.question).name, write.probability(result.question.of)))
    yield from set_figure(write, effect.treatments | effect.outcomes, sets[0] if sets else (), "the first set")
    if style.working:
        yield from criterion(write, effect, style.first(sets, _SETS_CHECKED))
    if not sets:
        yield conclusion(("No set meets the back-door criterion: ", _obstacle(write, effect)))
        return
    noun = "back-door set" if isinstance(result.question, Backdoors) else "minimal back-door set"
    count = f"{there_are(len(sets), noun)}."
    yield conclusion(count, *listed_lines(write, sets, lambda each: braced(write, each)))


def criterion(write: Notation, effect: CausalEffect, sets: Sequence[Sequence[int]]) -> Iterator[Block]:
    """What may not be used, the back-door paths, and where each of the sets blocks each path."""
    treatments, outcomes, given = map(sorted, (effect.treatments, effect.outcomes, effect.given))
    x, dag = some(write, treatments), effect.dag.cut(out_of=treatments)
    below = sorted(effect.dag.descendants(treatments).difference(treatments))
    hidden = (", and nothing hidden: ", write.named(sorted(effect.hidden))) if effect.hidden else ""
    barred = (": ", write.named(below)) if below else ""
    yield NumberedStep(("A back-door set holds no descendant of ", x, barred, hidden, "."))
    paths = all_paths(dag, treatments, outcomes, given, _PATHS_LISTED, _PATHS_LISTED)
    lead = "It blocks each path to ", some(write, outcomes), " that starts with an arc into ", x, "."
    if paths is None:
        yield NumberedStep((lead, " They are too many to list, so test d-separation without the arcs out of ", x, "."))
    else:
        lines = listed_lines(write, paths, lambda path: path_math(write, path.nodes))
        yield NumberedStep((lead, "" if paths else " There is none."), lines)
    if paths == []:
        return
    for each in sets:
        judged = all_paths(dag, treatments, outcomes, [*each, *given], _PATHS_LISTED, _PATHS_LISTED) or ()
        rows = tuple((path_math(write, path.nodes), _block(write, path)) for path in judged)
        statement = independence_math(write, treatments, outcomes, [*each, *given])
        how = "." if rows else (": there ", statement, ".")
        yield NumberedStep((braced(write, each), " blocks them all", how), (Tabular(rows),) if rows else ())


def _block(write: Notation, path: Path) -> Inline:
    triple = next(triple for triple in path.triples if not triple.open)
    middle = write.variable(triple.nodes[1])
    return ("at the collider ", middle) if triple.kind == "collider" else ("at ", middle, ", which is given")


def _obstacle(write: Notation, effect: CausalEffect) -> Inline:
    dag, hidden, treatments, outcomes, given = effect
    below = dag.descendants(treatments)
    if caused := sorted(below & given):
        return write.variable(caused[0]), " is given, and is a descendant of ", some(write, sorted(treatments)), "."
    path = unblockable_path(dag.cut(out_of=treatments), treatments, outcomes, below | hidden, given)
    assert path is not None
    return unblockable(write, path.nodes)
