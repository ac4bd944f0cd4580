"""A junction tree, from the moral graph to its cliques and separators."""

from collections.abc import Iterator
from itertools import combinations

from symbn.document.blocks import Block, Cell, Conclusion, Figure, Heading, NumberedStep, Paragraph, Tabular
from symbn.document.figures import Edge, Graph, Vertex
from symbn.document.math import Math, row, sub
from symbn.engine.plan.steps import Scope
from symbn.errors import counted
from symbn.graph.cliques import triangulate
from symbn.graph.moral import moralise
from symbn.model.questions import Order
from symbn.questions.dispatch import Solved
from symbn.questions.jointree.construction import Construction
from symbn.working.graphs import braced, edge_list, marriages, moral_picture
from symbn.working.notation import Notation, count_text
from symbn.working.results import left_out
from symbn.working.style import Style

_CLIQUES_LISTED = _REMOVALS_LISTED = 40
JOINING = (
    "Keep the cliques that no other contains. Join each to a later one that holds all that it shares with later "
    "ones: their separator. The cliques with any one variable are then connected (running intersection)."
)


def explain(solved: Solved[Construction], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    write = Notation(result.model, style)
    steps = [*triangulation(result, problem.clauses.order, write), NumberedStep(JOINING)] if style.working else []
    answer = Conclusion(tuple(tree_table(result, write)))
    return [Heading("A jointree"), *steps, *tree_figure(result, style), answer]


def clique_name(clique: int) -> Math:
    return sub("C", clique + 1)


def triangulation(result: Construction, order: Order, write: Notation) -> Iterator[NumberedStep]:
    how = f"by {result.heuristic}"
    if isinstance(order, tuple):
        how = "in the order asked for"
        if len(order) < len(result.tree.order):
            how += ", and then by min-fill"
    sentence = ("Triangulate: remove the variables ", how, ", and each time join the neighbours.")
    if not write.style.fits(len(result.tree.order), _REMOVALS_LISTED):
        moralising = "Moralise: join the parents that share a child, and drop the arrows."
        yield NumberedStep(f"{moralising} The edges are too many to list.")
        named = write.named(result.tree.order)
        yield NumberedStep((sentence, " The order is ", named, "; the fill-in edges are left out."))
        return
    moral = moralise(result.model.graph, result.tree.order)
    yield NumberedStep(("Moralise. ", marriages(write, moral)))
    kept = set(result.tree.cliques)
    rows: list[tuple[Cell, ...]] = []
    for node, neighbours, fill_in in triangulate(result.scopes, result.tree.order):
        clique = tuple(sorted([node, *neighbours]))
        name = clique_name(result.tree.cliques.index(clique)) if clique in kept else "within another"
        rows.append((write.variable(node), edge_list(write, fill_in) or "none", braced(write, clique), name))
    body: list[Block] = [Tabular(tuple(rows), ("Remove", "Fill-in edges", "Clique", ""))]
    if write.style.figures and len(rows) <= _REMOVALS_LISTED:
        edges = {tuple(sorted(edge)) for edge in moral.arcs + moral.marriages}
        added = sorted({edge for clique in kept for edge in combinations(clique, 2) if edge not in edges})
        caption = "The moral graph. Blue and dashed: the edges added to it." if added else "The moral graph."
        body.append(Figure(moral_picture(result.model, moral, added), caption))
    yield NumberedStep(sentence, tuple(body))


def tree_table(result: Construction, write: Notation) -> Iterator[Block]:
    tree = result.tree
    listed, more = write.style.cut(tree.cliques, _CLIQUES_LISTED)
    cliques = [row(clique_name(at), "=", braced(write, clique)) for at, clique in enumerate(listed)]
    if tree.parents:
        links = zip(cliques, tree.parents, tree.separators, strict=False)
        rows: list[tuple[Cell, ...]] = [(each, clique_name(to), braced(write, shared)) for each, to, shared in links]
        root = [] if more else [(cliques[-1], "", "")]
        yield Tabular((*rows, *root), ("Clique", "Joined to", "Separator"))
    else:
        yield Paragraph(("There is one clique, ", cliques[0], "."))
    yield from left_out(write.style, more, "clique")
    yield Paragraph(
        f"The width is {tree.width}: the largest clique has {counted(tree.width + 1, 'variable')}. "
        f"Tables over the cliques have {count_text(result.cells)} entries in all."
    )


def tree_figure(result: Construction, style: Style) -> list[Block]:
    tree, names = result.tree, result.model.names
    if not style.figures or len(tree.cliques) > _CLIQUES_LISTED:
        return []

    def text(variables: Scope) -> str:
        return ", ".join(names[variable] for variable in variables)

    nodes = (Vertex(f"C{at}", f"C{at}: {text(clique)}", "box") for at, clique in enumerate(tree.cliques, 1))
    links = enumerate(zip(tree.parents, tree.separators, strict=True), 1)
    edges = (Edge(f"C{parent + 1}", f"C{at}", directed=False, label=text(shared)) for at, (parent, shared) in links)
    return [Figure(Graph(tuple(nodes), tuple(edges)), "The junction tree, with each separator on its edge.")]
