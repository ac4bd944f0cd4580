from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from symbn.graph.cliques import junction_tree, triangulate
from symbn.graph.dag import Dag
from symbn.graph.moral import moralise, smallest_separator
from symbn.graph.paths import all_paths, frontier, open_path, unblockable_path
from symbn.graph.separation import blanket, boundaries, d_connected, d_separated


@st.composite
def dags(draw, max_size=7):
    order = draw(st.permutations(range(draw(st.integers(2, max_size)))))
    parents = {node: draw(st.permutations(order[:at]))[: draw(st.integers(0, 3))] for at, node in enumerate(order)}
    return Dag(tuple(tuple(parents[node]) for node in sorted(order)))


@st.composite
def questions(draw):
    """A graph, and three sets with nothing in common."""
    dag = draw(dags())
    first, second, *rest = draw(st.permutations(range(len(dag))))
    sets = {"left": [first], "right": [second], "given": [], None: []}
    for node in rest:
        sets[draw(st.sampled_from([None, None, None, "given", "given", "left", "right"]))].append(node)
    return dag, sets["left"], sets["right"], sets["given"]


def listed_paths(dag, left, right):
    paths = [(node,) for node in left]
    for path in paths:
        paths += [(*path, node) for node in dag.parents[path[-1]] + dag.children[path[-1]] if node not in path]
    return [path for path in paths if path[-1] in right]


def is_open(dag, path, observed):
    return all(
        not dag.descendants([b]).isdisjoint(observed) if {a, c} <= set(dag.parents[b]) else b not in observed
        for a, b, c in zip(path, path[1:], path[2:], strict=False)
    )


def separated(dag, left, right, observed):
    return not any(is_open(dag, path, observed) for path in listed_paths(dag, left, right))


def subsets(items):
    return [set(each) for size in range(len(items) + 1) for each in combinations(items, size)]


@settings(max_examples=2 * settings.default.max_examples)
@given(questions())
def test_d_separation_and_its_reasons_agree_with_listing_the_paths(question):
    dag, left, right, observed = question
    expected = separated(dag, left, right, observed)
    assert d_separated(dag, left, right, observed) == d_separated(dag, right, left, observed) == expected
    hidden = set(range(len(dag))) - set(observed)
    assert d_connected(dag, left, observed) == {node for node in hidden if not separated(dag, left, [node], observed)}

    direct = {path for path in listed_paths(dag, left, right) if set(path[1:-1]).isdisjoint(left + right)}
    paths = all_paths(dag, left, right, observed, 10_000, 100)
    assert sorted(path.nodes for path in paths) == sorted(direct)
    assert all(path.open == is_open(dag, path.nodes, observed) for path in paths)
    assert (all_paths(dag, left, right, observed, 2, 100) is None) == (len(direct) > 2)

    path = open_path(dag, left, right, observed)
    assert path is None if expected else path in paths and path.open
    stops = frontier(dag, left, observed)
    blocking = {*stops.given, *stops.colliders}
    assert not expected or all(any(not t.open and t.nodes[1] in blocking for t in each.triples) for each in paths)


def test_a_node_on_both_sides_is_separated_only_if_it_is_given():
    dag = Dag(((), (0,)))
    assert not d_separated(dag, [0], [0], [1])
    assert d_separated(dag, [0], [0, 1], [0])
    assert open_path(dag, [0], [0], []).nodes == (0,)


def test_exponentially_many_paths_are_not_followed():
    ladder = Dag(((), (), *[(2 * (node // 2), 2 * (node // 2) + 1) for node in range(4000)]))
    assert all_paths(ladder, [0], [4000], [], 12, 12) is None
    assert len(open_path(ladder, [0], [4000], []).nodes) == 2001
    assert d_separated(ladder, [0], [4000], [2000, 2001])
    assert smallest_separator(ladder, [0], [4000]).nodes == [2, 3]


@settings(max_examples=2 * settings.default.max_examples)
@given(questions())
def test_the_separator_is_a_smallest_one_and_its_paths_prove_it(question):
    dag, left, right, _ = question
    others = [node for node in range(len(dag)) if node not in left + right]
    separators = [each for each in subsets(others) if d_separated(dag, left, right, each)]
    assert (unblockable_path(dag, left, right) is None) == bool(separators)
    if separators:
        nodes, paths = smallest_separator(dag, left, right)
        assert set(nodes) in separators
        assert len(nodes) == len(separators[0]) == len(paths)
        moral, inner = moralise(dag, left + right), [node for path in paths for node in path[1:-1]]
        assert len(inner) == len(set(inner))
        edges = set(map(frozenset, moral.arcs + moral.marriages))
        assert all(p[0] in left and p[-1] in right and edges.issuperset(map(frozenset, pairwise(p))) for p in paths)


@given(dags(), st.data())
def test_boundaries_and_blankets_are_the_fewest_nodes_that_separate(dag, data):
    order = data.draw(st.permutations(range(len(dag))))
    found = boundaries(dag, order)
    for at, node in enumerate(order):
        earlier = order[:at]
        assert set(found[at]) == next(s for s in subsets(earlier) if d_separated(dag, [node], set(earlier) - s, s))
    assert sorted(node for part in blanket(dag, order[-1]) for node in part) == sorted(found[-1])


@given(dags(9), st.data())
def test_a_junction_tree_has_the_maximal_cliques_and_the_running_intersection_property(dag, data):
    order = data.draw(st.permutations(range(len(dag))))
    families = [dag.family(node) for node in range(len(dag))]
    tree, removals = junction_tree(families, order), list(triangulate(families, order))
    edges = {frozenset(pair) for family in families for pair in combinations(family, 2)}
    edges |= {frozenset(edge) for removal in removals for edge in removal.fill_in}
    complete = [s for s in subsets(order) if all(frozenset(pair) in edges for pair in combinations(s, 2))]
    assert sorted(tree.cliques) == sorted(tuple(sorted(s)) for s in complete if not any(s < t for t in complete))
    assert len(tree.parents) == len(tree.cliques) - 1
    assert all(parent > child for child, parent in enumerate(tree.parents))
    assert all(set(family) <= set(tree.cliques[home]) for family, home in zip(families, tree.homes, strict=True))
    for node in order:
        assert sum(node in clique for clique in tree.cliques) == 1 + sum(node in each for each in tree.separators)
