"""d-separation with its reasons, the Markov blanket, and separators."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from symbn.catalogue import form_of
from symbn.document.blocks import Block, Conclusion, Figure, Heading, Inline, NumberedStep, Paragraph, Tabular, bullets
from symbn.document.figures import EdgeRole, NodeRole
from symbn.document.math import call, joined, row
from symbn.graph.dag import reachable
from symbn.graph.elimination import interaction_graph
from symbn.graph.moral import MoralGraph, moralise
from symbn.graph.paths import Path, Triple, all_paths, frontier, open_path
from symbn.model.questions import Separation
from symbn.questions.dispatch import Solved
from symbn.questions.structure import Separators
from symbn.questions.structure.explain.independence import condition_of, independence_blocks
from symbn.questions.structure.separation import MarkovBlanket, Separated, Separating
from symbn.working.graphs import (
    NODES_IN_A_PATH,
    braced,
    edge_list,
    independence_math,
    listed_lines,
    marriages,
    moral_picture,
    path_math,
    roles_of,
    set_figure,
    some,
    unblockable,
)
from symbn.working.notation import Notation, there_are
from symbn.working.pictures import captioned, fits_a_page, network_picture
from symbn.working.results import conclusion
from symbn.working.style import Style

_PATHS_LISTED = 12
_NODES_IN_A_LISTED_PATH = 12
_NODES_MORALISED = 20
_RULE = Paragraph(
    "A chain or a fork is blocked when its middle variable is given. A collider is blocked unless its middle variable "
    "or a descendant of it is given. One blocked triple blocks the path."
)


def explain(solved: Solved[Separated | MarkovBlanket | Separating], style: Style) -> Iterable[Block]:
    result, write = solved.result, Notation(solved.result.model, style)
    match result:
        case MarkovBlanket():
            return _blankets(result, write) if result.question.variable is None else _blanket(result, write)
        case Separating():
            return _separating(result, write)
        case Separated(numbers=numbers, path=path) if numbers is not None and path is not None:
            blocks = independence_blocks(solved.problem, numbers, style)
        case Separated():
            blocks = _separation(result, write)
    return _denied(result, blocks, write) if result.denied else blocks


def _denied(result: Separated, blocks: Iterable[Block], write: Notation) -> list[Block]:
    """The working is that of the independence which is denied."""
    _, *working, last = blocks
    assert isinstance(last, Conclusion)
    verdict = "Yes: they are d-connected. The arcs allow a dependence, though some tables have none."
    if result.holds:
        verdict = "No: they are independent."
    elif result.numbers is not None:
        verdict = "Yes: they are dependent in these numbers."
    question = result.question
    claim = independence_math(write, question.left, question.right, question.given, "not ⊥")
    if result.numbers is not None:
        given = condition_of(write, result.numbers.question, {})
        claim = row(some(write, question.left), "not ⊥", some(write, question.right), "|", joined(",", given))
    return [Heading(claim), *working, conclusion(verdict, *last.body)]


def _separation(result: Separated, write: Notation) -> Iterator[Block]:
    left, right, given, path = result.question.left, result.question.right, result.question.given, result.path
    listed = None
    if write.style.working:
        ends = set(left).difference(given), set(right).difference(given)
        listed = all_paths(write.model.graph, *ends, given, _PATHS_LISTED, _NODES_IN_A_LISTED_PATH)
    yield Heading(independence_math(write, left, right, given))
    if write.style.figures and fits_a_page(write.model):
        yield _paths_figure(result.question, listed or ([path] if path else []), write)
    if path is not None and len(path.nodes) == 1:
        both = write.variable(path.nodes[0])
        yield conclusion(("Not guaranteed independent: ", both, " is on both sides, and is not given."))
        return
    if write.style.working:
        yield from _steps(result, listed, write)
    if result.example is not None and not result.lacking:
        from symbn.questions.checking.explain.identity import dependence_step

        yield dependence_step(write, result.example)
    if path is None:
        by = (" by ", some(write, given)) if given else ""
        sides = some(write, left), " and ", some(write, right)
        answer: Inline = "Guaranteed independent: ", *sides, " are d-separated", by, "."
    else:
        answer = "Not guaranteed independent: the path ", path_math(write, path.nodes), " is open."
    why = "The given states cannot count: only numbers can show an independence that holds in some states alone"
    lacking = Paragraph((why, ", and there is no table for ", write.named(result.lacking), "."))
    yield conclusion(answer, lacking) if result.lacking else conclusion(answer)


def _steps(result: Separated, listed: list[Path] | None, write: Notation) -> Iterator[Block]:
    """`listed` has every path, unless they are too many or too long."""
    left, right, given = result.question.left, result.question.right, result.question.given
    if known := [variable for variable in dict.fromkeys(left + right) if variable in given]:
        yield NumberedStep(("Set aside ", write.named(known), ": what is given is independent of everything."))
        if set(left) <= set(given) or set(right) <= set(given):
            return
    between = "from ", some(write, left), " to ", some(write, right)
    too_many = "The paths ", between, " are too many or too long to list"
    if listed == []:
        yield NumberedStep(("No path leads ", *between, ", whichever way the arcs are followed."))
        return
    if listed is not None:
        count = "is one path" if len(listed) == 1 else f"are {len(listed)} paths"
        yield NumberedStep((f"There {count} ", *between, ". Check each triple along the way."), (_RULE,))
        yield from (_path_step(path, write) for path in listed)
    elif result.path is not None:
        yield NumberedStep((too_many, ", and one open path is enough."), (_RULE,))
        yield _path_step(result.path, write)
    else:
        yield NumberedStep((too_many, ", so follow all open paths at once."), (_RULE,))
        yield from _frontier_steps(result.question, write)
    if moral := _moral(write, left + right + given):
        yield _by_moral_graph(result.question, moral, write)


def _path_step(path: Path, write: Notation) -> NumberedStep:
    """A line for each triple: its kind, and what blocks or opens it. A long open path shows only its colliders."""
    triples, body = path.triples, list[Block]()
    if not triples:
        body.append(Paragraph("It is one arc, which nothing can block."))
    elif not write.style.fits(len(path.nodes), NODES_IN_A_PATH):
        colliders = tuple(triple for triple in triples if triple.kind == "collider")
        text = f"It has {len(path.nodes):,} variables, and no chain or fork on it has its middle given."
        if triples := colliders[:NODES_IN_A_PATH]:
            text += f" Each of its {len(colliders):,} colliders is given or has a given descendant."
        body.append(Paragraph(text))
    if triples:
        body.append(Tabular(tuple((path_math(write, each.nodes), each.kind, _why(each, write)) for each in triples)))
    return NumberedStep((path_math(write, path.nodes), " is open." if path.open else " is blocked."), tuple(body))


def _why(triple: Triple, write: Notation) -> Inline:
    verdict, middle = "open: " if triple.open else "blocked: ", write.variable(triple.nodes[1])
    if triple.observed == triple.nodes[1]:
        return verdict, middle, " is given"
    if triple.observed is not None:
        return verdict, "its descendant ", write.variable(triple.observed), " is given"
    if triple.kind == "collider" and write.model.graph.children[triple.nodes[1]]:
        return verdict, "neither ", middle, " nor a descendant is given"
    return verdict, middle, " is not given"


def _frontier_steps(question: Separation, write: Notation) -> Iterator[Block]:
    reached, given, colliders = frontier(write.model.graph, question.left, question.given)
    kinds = {
        "A chain or a fork whose middle is given": given,
        "A collider with nothing given at or below it": colliders,
    }
    stops = bullets((kind, ": ", write.named(nodes, 30), ".") for kind, nodes in kinds.items() if nodes)
    yield NumberedStep(("Open paths reach only ", write.named(reached, 30), "."))
    yield NumberedStep(("Every path to ", some(write, question.right), " is blocked at one of these."), (stops,))


def _moral(write: Notation, variables: Sequence[int]) -> MoralGraph | None:
    """The moralised ancestral graph, if it is small enough to follow."""
    dag = write.model.graph
    return moralise(dag, variables) if len(dag.ancestors(variables)) <= _NODES_MORALISED else None


def _moral_lines(moral: MoralGraph, write: Notation) -> list[Inline]:
    keep = "Keep the variables in the question and their ancestors: ", write.named(moral.nodes, 30), "."
    return [keep, marriages(write, moral)]


def _by_moral_graph(question: Separation, moral: MoralGraph, write: Notation) -> Block:
    left, right, given = question.left, question.right, question.given
    lines = _moral_lines(moral, write)
    edges = [edge for edge in moral.arcs + moral.marriages if set(edge).isdisjoint(given)]
    if given:
        rest = ("The edges left are ", edge_list(write, edges), ".") if edges else "No edge is left."
        lines.append(("Delete what is given: ", write.named(given), ". ", rest))
    graph = interaction_graph([*edges, *((variable,) for variable in left)])
    joined = reachable(graph, set(left).difference(given))
    if ends := [variable for variable in right if variable in joined]:
        lines.append((some(write, left), " is still connected to ", write.named(ends), ": no guarantee."))
    else:
        lines.append(("Nothing connects ", some(write, left), " to ", some(write, right), ": d-separated."))
    body: list[Block] = [bullets(lines)]
    if write.style.figures:
        picture = moral_picture(write.model, moral, roles=roles_of(left + right, given), deleted=given)
        body.append(Figure(picture, "The moralised ancestral graph."))
    return NumberedStep("Alternatively, use the moralised ancestral graph.", tuple(body))


def _paths_figure(question: Separation, paths: Sequence[Path], write: Notation) -> Block:
    dag = write.model.graph
    blocking = [triple.nodes[1] for path in paths for triple in path.triples if not triple.open]
    if write.style.working and not paths:
        blocking = frontier(dag, question.left, question.given).colliders
    edges: dict[tuple[int, int], EdgeRole] = {}
    for path in sorted(paths, key=lambda path: path.open):
        for a, b in pairwise(path.nodes):
            edges[(a, b) if a in dag.parents[b] else (b, a)] = "open" if path.open else "blocked"
    roles: dict[int, NodeRole] = {
        **dict.fromkeys(blocking, "blocked"),
        **roles_of(question.left + question.right, question.given),
    }
    return captioned(network_picture(write.model, roles, edges), "given")


def _blanket(result: MarkovBlanket, write: Notation) -> Iterator[Block]:
    (variable,) = result.parts
    name = write.variable(variable)
    yield Heading(call("blanket", name))
    yield from set_figure(write, [variable], result.of(variable), "its blanket")
    if write.style.working:
        parts: list[Inline] = [("The parents of ", name), "Its children", "Its children's other parents"]
        for part, found in zip(parts, result.parts[variable], strict=True):
            yield NumberedStep((part, ": ", write.named(found, 30) or "none", "."))
        yield Paragraph(("Given these, ", name, " is independent of every other variable."))
    yield conclusion(row(call("blanket", name), "=", braced(write, result.of(variable))))


def _blankets(result: MarkovBlanket, write: Notation) -> Iterator[Block]:
    def line(variable: int) -> Inline:
        terms = [joined("∪", (braced(write, part) for part in result.parts[variable]))] if write.style.working else []
        return joined("=", [call("blanket", write.variable(variable)), *terms, braced(write, result.of(variable))])

    yield Heading(call("blanket", "*"))
    if write.style.working:
        yield Paragraph("A variable's blanket is its parents, its children, and its children's other parents.")
    yield Conclusion(listed_lines(write, list(result.parts), line))


def _separating(result: Separating, write: Notation) -> Iterator[Block]:
    left, right, sets = result.question.left, result.question.right, result.sets
    is_all = isinstance(result.question, Separators)
    yield Heading(call(form_of(result.question).name, some(write, left), some(write, right)))
    yield from set_figure(write, left + right, sets[0] if sets else (), "the first set" if is_all else "the separator")
    if result.obstacle is not None:
        kind = "observed" if write.model.hidden else "other"
        yield conclusion((f"No set of {kind} variables separates them: ", unblockable(write, result.obstacle.nodes)))
        return
    if write.style.working:
        moral = _moral(write, left + right)
        sentence = "Look for sets that disconnect the two in their moralised ancestral graph."
        yield NumberedStep(sentence, (bullets(_moral_lines(moral, write)),) if moral else ())
        yield from _none_to_spare(result, write) if is_all else _none_smaller(result, write)
    if is_all:
        hidden = " without a hidden variable." if write.model.hidden else "."
        lines = listed_lines(write, sets, lambda each: braced(write, each))
        yield conclusion((there_are(len(sets), "minimal separator"), hidden), *lines)
    else:
        statement = independence_math(write, left, right, sets[0])
        yield conclusion(("A smallest separator is ", braced(write, sets[0]), ", so ", statement, "."))


def _none_to_spare(result: Separating, write: Notation) -> Iterator[Block]:
    left, right = result.question.left, result.question.right
    for each in filter(None, write.style.first(result.sets, _PATHS_LISTED)):
        rows = []
        for spared in write.style.first(each, _PATHS_LISTED):
            path = open_path(write.model.graph, left, right, set(each) - {spared})
            assert path is not None
            rows.append((("without ", write.variable(spared)), (path_math(write, path.nodes), " is open")))
        yield NumberedStep((independence_math(write, left, right, each), ", and none can go."), (Tabular(tuple(rows)),))


def _none_smaller(result: Separating, write: Notation) -> Iterator[Block]:
    paths = result.disjoint
    if not paths:
        yield NumberedStep("No path connects them there, so nothing needs to be given.")
        return
    bound = f"These {len(paths)} paths there share no inner variable, so at least {len(paths)} variables are needed."
    if len(paths) == 1:
        bound = "This path connects them there, so at least one variable is needed."
    yield NumberedStep(bound, listed_lines(write, paths, lambda path: path_math(write, path, directed=False)))
    yield NumberedStep(("Deleting ", write.named(result.sets[0]), " leaves no path."))
