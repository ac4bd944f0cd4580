"""A chain of rules of probability from one side of an identity to the other.

Each rule rewrites a whole side. Both sides are rewritten, breadth first, until they reach the same normal form: the
same factors under the same sums, whatever their order, their nesting and their primes.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from enum import Enum
from functools import partial
from itertools import count
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from symbn.catalogue import EVIDENCE, INTERVENTIONS, arguments
from symbn.graph.dag import Dag
from symbn.graph.separation import d_separated, open_walks
from symbn.model.events import ALWAYS, EACH, Event, Is, Not, Or, all_of, conjuncts, negation
from symbn.model.expressions import (
    ONE,
    Power,
    free_indices,
    mapped,
    powers,
    quotient,
    renamed,
    run,
    substituted,
    variables_in,
    walk,
)
from symbn.model.model import Model
from symbn.model.questions import Expression, Index, Operation, Probability, Separation, Sum
from symbn.model.sums import by_tables, probability, pulled_out, settings_of, sides_of, table_of
from symbn.questions.probability import laws

_WORK = 3000
_WORK_PER_PART = 60
"""The search gives up when the forms that it has made hold this many parts, and so many more for each of the sides'."""
_GROWTH = 3
_FACTORS_EXTENDED = 4
_INDICES_APART = 1000


class Law(Enum):
    """Each with what is said when it is applied and, if that differs, when it is undone."""

    CONDITIONING = "Use the definition of conditioning", "Use the product rule"
    BAYES = ("Use Bayes' rule",)
    CHAIN = "Expand by the chain rule", "Join the factors by the chain rule"
    MARGINALISING = "Sum out", "Marginalise"
    EXTENDING = "Marginalise", "Sum out"
    CASES = "Split into cases", "Add the cases"
    COMPLEMENT = ("Take the complement",)
    UNION = ("Use inclusion-exclusion",)
    CONSTANTS = "Leave out the factors that are constant", "Put in factors that are constant"
    REARRANGING = ("Rearrange the factors and the sums",)
    SEPARATION = "Drop conditions by d-separation", "Add conditions by d-separation"
    NO_EFFECT = ("Use rule 3 of the do-calculus: the action cannot reach what is asked",)
    OBSERVING = ("Use rule 2 of the do-calculus: no back-door path is open, so doing is the same as seeing",)
    FACTORISING = "Write each probability by the network's tables", "Collect the network's tables into probabilities"


class Link(NamedTuple):
    """A line of a proof, and how it follows from the one above."""

    form: Expression
    rule: Law
    separations: tuple[Separation, ...] = ()
    undone: bool = False


_Chain: TypeAlias = tuple[Link, ...]
_Change: TypeAlias = Callable[[Expression], Expression]
_BY_ARCS = {Law.SEPARATION, Law.NO_EFFECT, Law.OBSERVING, Law.FACTORISING}


def chain_between(
    model: Model, left: Expression, right: Expression, over: Sequence[Index], *, by_arcs: bool
) -> _Chain | None:
    """The lines after `left`, of which the last is `right`. With `over`, they need only be proportional over those.

    The network's factorisation is the last resort, since it hides which independences a proof needs.
    """
    barred = [{Law.FACTORISING}, set()] if by_arcs else [_BY_ARCS]
    return next(filter(None, (_search(model, left, right, over, each) for each in barred)), None)


def _search(
    model: Model, left: Expression, right: Expression, over: Sequence[Index], barred: Set[Law]
) -> _Chain | None:
    starts = left, right
    reached: list[dict[Hashable, _Chain]] = [{normal_form(model, start): ()} for start in starts]
    frontiers: list[list[_Chain]] = [[()], [()]]
    size = len(walk(left)) + len(walk(right))
    work = _WORK + _WORK_PER_PART * size
    for turn in count():
        if met := [(ours, reached[1][key]) for key, ours in reached[0].items() if key in reached[1]]:
            return _joined(left, right, *min(met, key=lambda pair: (len(pair[0] + pair[1]), len(pair[1]))))
        # The left side is two steps ahead, since a proof reads best from left to right.
        side = int(turn > 2 and turn % 2 == 1)
        if not any(frontiers) or work < 0:
            break
        chains, frontiers[side] = frontiers[side], []
        for chain in chains:
            form = chain[-1].form if chain else starts[side]
            for link in _rewritten(model, form, starts[1 - side], over, barred):
                if link.form == form:
                    continue
                work -= (parts := len(walk(link.form)))
                if (key := normal_form(model, link.form)) not in reached[side]:
                    reached[side][key] = (*chain, link)
                    if parts <= _GROWTH * size or link.rule is Law.FACTORISING:
                        frontiers[side].append((*chain, link))
            if work < 0:
                break
    return None


def _joined(left: Expression, right: Expression, ours: _Chain, theirs: _Chain) -> _Chain:
    forms = [right, *(link.form for link in theirs)]
    back = [link._replace(form=form, undone=True) for link, form in zip(theirs, forms, strict=False)][::-1]

    def nesting(form: Expression) -> list[int]:
        return [len(powers(part.body)) for part in walk(form) if isinstance(part, Sum)]

    if nesting(ours[-1].form if ours else left) != nesting(forms[-1]) or not (ours or theirs):
        return *ours, Link(forms[-1], Law.REARRANGING), *back
    return (*ours[:-1], ours[-1]._replace(form=forms[-1]), *back) if ours else tuple(back)


def normal_form(model: Model, expression: Expression, depth: int = 1) -> Hashable:
    """What is left of an expression without the order of its terms and factors, and the names of its indices."""
    terms: Counter[Hashable] = Counter()
    for sign, term in _terms(expression):
        bound, factors = pulled_out(term, model.sizes)
        names = renamed((Index(i.variable, -_INDICES_APART * depth) for i in bound), set(free_indices(term)))
        row = {old: new.state for old, new in zip(bound, names, strict=True)}
        counts = _counted(model, [(substituted(each, row, model.sizes), power) for each, power in factors], depth)
        sums = frozenset((name, its.maximise, its.states) for name, its in zip(names, bound.values(), strict=True))
        terms[sums, frozenset((key, power) for key, (_, power) in counts.items())] += sign
    return frozenset(pair for pair in terms.items() if pair[1])


def _terms(expression: Expression, sign: int = 1) -> list[tuple[int, Expression]]:
    if isinstance(expression, Operation) and expression.rest[0][0] in "+-":
        signed = [("+", expression.first), *expression.rest]
        return [term for its, each in signed for term in _terms(each, sign if its == "+" else -sign)]
    return [(sign, expression)]


def _has_terms(expression: Expression) -> bool:
    return any(len(_terms(part)) > 1 for part in walk(expression))


def _counted(model: Model, factors: Sequence[Power], depth: int = 1) -> dict[Hashable, Power]:
    """Each different factor with its power, under its normal form. Those that cancel are gone."""
    found: dict[Hashable, Power] = {}
    pending = list(reversed(factors))
    while pending:
        factor, power = pending.pop()
        if len(inner := powers(factor)) > 1:
            pending += [(each, its * power) for each, its in reversed(inner)]
        elif factor != ONE:
            key: Hashable = factor
            if isinstance(factor, Probability):
                key = tuple(map(frozenset, (conjuncts(factor.event), conjuncts(factor.given), factor.actions)))
            elif isinstance(factor, Sum) or len(_terms(factor)) > 1:
                key = "nested", normal_form(model, factor, depth + 1)
            found[key] = factor, found.get(key, (factor, 0))[1] + power
    return {key: pair for key, pair in found.items() if pair[1]}


def _cancelled(model: Model, factors: Sequence[Power]) -> list[Power]:
    return [(each, n // abs(n)) for each, n in _counted(model, factors).values() for _ in range(abs(n))]


def _rewritten(
    model: Model, form: Expression, goal: Expression, over: Sequence[Index], barred: Set[Law]
) -> Iterator[Link]:
    """What each rule makes of a side. The other side, `goal`, suggests which sums and cases to bring in."""

    def everywhere(change: _Change, part: Expression) -> Expression:
        changed = change(mapped(part, partial(everywhere, change)))
        return changed if changed == part else quotient(_cancelled(model, powers(changed)))

    if isinstance(form, Probability) and form.given != ALWAYS:
        yield Link(laws.bayes(form), Law.BAYES)
    if over:
        varying = [factor for factor in powers(form) if not set(over).isdisjoint(free_indices(factor[0]))]
        yield Link(quotient(varying), Law.CONSTANTS)
    used: list[Separation] = []
    changes: list[tuple[Law, _Change]] = [
        (Law.SEPARATION, partial(_separated, model, used)),
        (Law.CONDITIONING, _by_definition),
        (Law.CHAIN, partial(_by_chain_rule, model)),
        (Law.MARGINALISING, partial(_summed_out, model)),
        (Law.NO_EFFECT, partial(_without_action, model, seen=False)),
        (Law.OBSERVING, partial(_without_action, model, seen=True)),
        (Law.FACTORISING, lambda part: part if table_of(model, part) else by_tables(model, part)),
    ]
    if _has_terms(goal):
        changes += [(Law.UNION, _by_union), (Law.COMPLEMENT, partial(_by_complement, model))]
    # A variable that the side sums over already is not brought in again, or the search would never end.
    summed = [
        dict.fromkeys(i.variable for p in walk(side) if isinstance(p, Sum) for i in p.over) for side in (form, goal)
    ]
    for chosen in [part for part in walk(form) if isinstance(part, Probability)][:_FACTORS_EXTENDED]:
        wanted = [variable for variable in summed[1] if variable not in (*summed[0], *variables_in(chosen))]
        changes += [(rule, partial(_swapped, chosen, wider)) for rule, wider in _widened(model, chosen, goal, wanted)]
    for rule, change in changes:
        if rule not in barred:
            yield Link(everywhere(change, form), rule, tuple(used) if rule is Law.SEPARATION else ())


def _swapped(old: Expression, new: Expression, part: Expression) -> Expression:
    return new if part == old else part


def _by_definition(part: Expression) -> Expression:
    return laws.conditioning(part) if isinstance(part, Probability) and part.given != ALWAYS else part


def _by_chain_rule(model: Model, part: Expression) -> Expression:
    """P(x, y | z) = P(x | z) P(y | x, z), with parents first."""
    if (sides := sides_of(part)) is None or len(sides[0]) < 2:
        return part
    head = sorted(sides[0], key=lambda pair: model.graph.turns[pair[0]])
    return run("*", [probability([pair], [*head[:at], *sides[1]], sides[2]) for at, pair in enumerate(head)])


def _summed_out(model: Model, part: Expression) -> Expression:
    """Σ_x P(x, y | z) = P(y | z), where no other factor has x."""
    if not isinstance(part, Sum) or part.maximise:
        return part
    bound, factors = pulled_out(part, model.sizes)
    factors, over = _cancelled(model, factors), list(bound)
    if any(its.states for its in bound.values()):
        return part
    holders = {index: {at for at, (f, _) in enumerate(factors) if index in free_indices(f)} for index in over}
    for index in (pending := list(over)):
        if index in over and len(holders[index]) == 1:
            factor, power = factors[at := min(holders[index])]
            if isinstance(factor, Probability) and power > 0:
                rest = [each for each in conjuncts(factor.event) if each != Is(index.variable, (index.state,))]
                if index not in free_indices(smaller := replace(factor, event=all_of(rest))):
                    over.remove(index)
                    factors[at] = (smaller if rest else ONE), 1
                    for freed in () if rest else holders.keys() & set(free_indices(smaller)):
                        holders[freed].discard(at)
                        pending.append(freed)
    if len(over) == len(bound):
        return part
    body = quotient(_cancelled(model, factors))
    return Sum(tuple(over), body) if over else body


def _widened(
    model: Model, part: Probability, goal: Expression, summed: Sequence[int]
) -> Iterator[tuple[Law, Expression]]:
    """P(x) = Σ_y P(x, y), or P(x, y) + P(x, ¬y) if the goal has those cases."""

    def with_(events: Sequence[Event]) -> Expression:
        return replace(part, event=all_of([part.event, *events]))

    if summed:
        yield Law.EXTENDING, Sum(tuple(map(Index, summed)), with_([Is(variable, (EACH,)) for variable in summed]))
    if _has_terms(goal):
        probabilities = (each for each in walk(goal) if isinstance(each, Probability))
        named = dict.fromkeys(e for each in probabilities for e in conjuncts(all_of([each.event, each.given])))
        for event in named:
            if isinstance(event, Is) and event.variable not in variables_in(part):
                states = [Is(event.variable, (state,)) for state in range(model.sizes[event.variable])]
                for cases in states, [event, negation(event, model.sizes)]:
                    if named.keys() >= set(cases) and set(free_indices(with_(cases))) <= set(free_indices(goal)):
                        yield Law.CASES, laws.by_cases(part, cases)
                        return


def _by_union(part: Expression) -> Expression:
    match part:
        case Probability(Or(parts)) if len(parts) <= laws.LONGEST_UNION:
            return laws.inclusion_exclusion(part)
    return part


def _by_complement(model: Model, part: Expression) -> Expression:
    """Only one of an event and its negation is rewritten, so that both sides come to the same one."""
    match part:
        case Probability(Not() | Or()):
            return laws.complement(part, model.sizes)
        case Probability(Is(variable, (state,))) if 1 - state == model.variables[variable].true:
            return laws.complement(part, model.sizes)
    return part


def _cut(graph: Dag, done: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    return tuple(() if variable in done else parents for variable, parents in enumerate(graph.parents))


def _separated(model: Model, used: list[Separation], part: Expression) -> Expression:
    """P(x | y, z) = P(x | z) if X ⊥ Y | Z, and so for an expectation. Y is all that a Bayes ball from X cannot hit."""
    given = settings_of(all_of(arguments(part, EVIDENCE)))
    if not given or len(dict(given)) < len(given):
        return part
    done = [variable for actions in arguments(part, INTERVENTIONS) for variable, _ in actions]
    asked, known = variables_in(replace(part, given=ALWAYS, actions=())), [*dict(given), *done]
    if not set(asked).isdisjoint(known) or len(set(known)) < len(known):
        return part
    hit = {node for node, _ in open_walks(Dag(_cut(model.graph, done)) if done else model.graph, asked, known)}
    kept = [pair for pair in given if pair[0] in hit]
    if len(kept) < len(given):
        used.append(Separation(asked, tuple(v for v, _ in given if v not in hit), (*dict(kept), *done)))
    return replace(part, given=probability(kept).event)


def _without_action(model: Model, part: Expression, *, seen: bool) -> Expression:
    """do(x) is left out, or becomes evidence if it is `seen`, where a new parent of X is d-separated from the head."""
    if (sides := sides_of(part)) is None:
        return part
    head, given, done = sides
    for action in sides[2]:
        others = tuple(each for each in done if each != action)
        parents = [*_cut(model.graph, [*dict(others)]), ()]
        parents[action[0]] += (len(model.graph),)
        known = (*given, action) if seen else given
        if d_separated(Dag(tuple(parents)), dict(head), [len(model.graph)], dict(known + others)):
            given, done = known, others
    return probability(head, given, done)
