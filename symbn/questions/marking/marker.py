"""Marking a script, chain by chain: what each one's left side is, and which of them define a name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import inf
from operator import ge, gt, le, lt, ne
from typing import NamedTuple

from msgspec.structs import replace

from symbn import limits
from symbn.algebra.clock import check_time, time_limit
from symbn.catalogue import MARKING
from symbn.engine.numeric.resources import Resources
from symbn.engine.posing import pose
from symbn.engine.problem import Problem, Settings
from symbn.errors import LimitError, SymbnError, listing
from symbn.formats.files import text_source
from symbn.language.questions import read_event, read_evidence, read_query
from symbn.language.time import runs_in, unrolled_for
from symbn.model.definitions import NoisyMax
from symbn.model.events import EACH, Soft
from symbn.model.expressions import ONE, free_indices, quotient, run, settings_in, substituted, walk
from symbn.model.gates import with_gate
from symbn.model.model import Model
from symbn.model.questions import (
    NO_CLAUSES,
    Expression,
    Index,
    NamedFactor,
    Normaliser,
    Number,
    Probability,
    Sum,
)
from symbn.model.soft import with_reports
from symbn.model.sums import pulled_out
from symbn.questions.dispatch import known, solve
from symbn.questions.fields import Fields
from symbn.questions.marking import FINDINGS, Finding, Mark, MarkingAnswer
from symbn.questions.marking.chains import ChainLink, WrittenChain, chains, heading_clauses, named_events
from symbn.questions.marking.ledger import Held, Ledger, has_decimals, is_numbers, is_plain
from symbn.questions.marking.reading import ScriptReader, with_count
from symbn.questions.marking.steps import WrittenStep, judge, shown
from symbn.questions.marking.suppositions import StepSides, Suppositions
from symbn.questions.sums.grids import true_row

_ORDERINGS = {"<": lt, ">": gt, "<=": le, "≤": le, ">=": ge, "≥": ge, "!=": ne, "≠": ne}
_TABLES_TRIED = 3
_TOTALS_TRIED = 64
_EVENTS_NAMED = 100


class Marked(NamedTuple):
    """A script's lines, and the marks of those that have mathematics, by their numbers from 1."""

    lines: Sequence[str]
    marks: dict[int, Mark]

    def first(self, verdict: Finding) -> int | None:
        return next((number for number, mark in self.marks.items() if mark.verdict == verdict), None)

    def fields(self) -> Fields:
        lines = [{"line": at, "text": self.lines[at - 1], **mark._asdict()} for at, mark in self.marks.items()]
        return {"lines": lines, "first_wrong": self.first("wrong"), "first_unread": self.first("unread")}


def mark(model: Model, text: str) -> MarkingAnswer:
    """A script past a limit, or with no mathematics, is an error. Any other fault is the verdict on its line."""
    if len(text) > limits.SCRIPT_CHARACTERS:
        raise LimitError(f"the working has {len(text):,} characters; the limit is {limits.SCRIPT_CHARACTERS:,}")
    lines = (text := text_source(text, "").text).split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.SCRIPT_LINE:
            raise LimitError(f"line {number} has {len(line):,} characters; the limit is {limits.SCRIPT_LINE:,}")
    marks: dict[int, Mark] = {}
    with time_limit("marking this working", limits.SCRIPT_SECONDS, "Mark it in parts."):
        found = chains(model := _with_events(model, text), text)
        settings = Settings(resources=Resources(seconds=limits.SCRIPT_SECONDS))
        problem = pose(model := _unrolled(model, found), NO_CLAUSES, settings)
        if heading := heading_clauses(model, text, found):
            with suppress(SymbnError):  # Then its lines are marked as any others.
                problem, each = _under(heading, model, problem)
                marks, model = dict.fromkeys(heading.lines, each), replace(model, tables=problem.lettered.tables)
                found = chains(model, "\n".join("" if at in marks else line for at, line in enumerate(lines, 1)))
        marker = _Marker(model, problem, Suppositions(model, text))
        for chain, following in zip(found, [*found[1:], None], strict=False):
            for link, each in marker.marks(chain, is_title=bool(following and (following.labels or chain is found[0]))):
                marks |= {at: max(marks.get(at, each), each, key=_badness) for at in link.lines}
    if not marks:
        raise SymbnError("there is no working here to mark", hint="Write its steps as in P(b | j) = P(b, j) / P(j).")
    return MarkingAnswer(known(model, MARKING, Marked(lines, dict(sorted(marks.items())))))


def _under(heading: ChainLink, model: Model, plain: Problem) -> tuple[Problem, Mark]:
    """The problem with a heading's clauses, and that heading's mark, which says so if they change the network."""
    posed = pose(model, read_query(model, f"1 {heading.text}").clauses, plain.settings)
    is_changed = posed.model.letters != plain.model.letters or posed.values != plain.values or "P(" in heading.text
    return posed, Mark("right", f"The network is taken {heading.text}." if is_changed else "")


def _badness(mark: Mark) -> tuple[int, bool]:
    return FINDINGS.index(mark.verdict), bool(mark.reason)


def _with_events(model: Model, text: str) -> Model:
    """With a variable for each event that the script names."""
    for name, meaning in islice(named_events(model, text), _EVENTS_NAMED):
        with suppress(SymbnError):
            if model.words.variable(name) is None and not model.facts and model.template is None:
                if isinstance(event := read_evidence(model, meaning), Soft):
                    model = replace(with_reports(model, [event], model.values), reports={})
                else:
                    model, _ = with_gate(model, read_event(model, meaning))
                model = replace(model, variables=(*model.variables[:-1], replace(model.variables[-1], name=name)))
    return model


def _unrolled(model: Model, found: Sequence[WrittenChain]) -> Model:
    """With the slices that the script names. A formula that names a bad one is refused when it is read."""
    texts = []
    for link in (link for chain in found for link in chain.links) if model.template else ():
        with suppress(SymbnError):
            is_far = any(limits.SCRIPT_SLICES < each.end < inf for each in runs_in(model, link.text))
            texts += [] if is_far else [link.text]
    return unrolled_for(model, *texts)


def _open_binomial(chain: WrittenChain) -> re.Match[str] | None:
    """The n and the k of a C(n, k) in a formula that has no sum to bind k."""
    unsummed = " ".join(link.text for link in chain.links if not re.search("[Σ∑]|sum_", link.text))
    return re.search(r"C\((\d\d?), ?([a-z])\)", unsummed)


class _Marker:
    """Marks a script's chains in order, since each may use what those before it have defined or claimed."""

    def __init__(self, model: Model, problem: Problem, suppositions: Suppositions) -> None:
        self.model, self.reader, self.ledger = model, ScriptReader(model), Ledger(problem)
        self.observed: set[int] = set()
        self.tabled: Expression | None = None
        """The formula that the latest row was a cell of."""
        self.last_row = -1
        self.suppositions = suppositions

    def marks(self, chain: WrittenChain, is_title: bool) -> Iterator[tuple[ChainLink, Mark]]:
        """The marks of a chain's links. A link may get several, or none if it claims nothing."""
        first, *others = chain.links
        if chain.retracts:
            self.suppositions.supposed.clear()
        equation = f"{first.text} {others[0].relation} {others[0].text}" if len(others) == 1 else None
        is_every_marginal = not others and re.match(r"P\(\{?\*", first.text)
        if is_every_marginal or (equation and self._is_event(equation)):
            return
        if binomial := _open_binomial(chain):
            yield from self._for_each_count(chain, binomial[2], int(binomial[1]), is_title)
        elif equation and self._is_noisy_or(equation):
            yield from ((link, Mark("right")) for link in chain.links)
        else:
            yield from self._link_by_link(chain, is_title)

    def _for_each_count(
        self, chain: WrittenChain, letter: str, most: int, is_title: bool
    ) -> Iterator[tuple[ChainLink, Mark]]:
        """A formula in k is a claim for each k. In prose, one that is said to equal nothing is none."""
        if chain.in_prose and len(chain.links) == 1:
            return
        for count in range(most + 1):
            links = [link._replace(text=with_count(link.text, letter, count)) for link in chain.links]
            for link, each in self.marks(chain._replace(links=links), is_title):
                yield link, each._replace(reason=each.reason and f"Take {letter} = {count}. {each.reason}")

    def _link_by_link(self, chain: WrittenChain, is_title: bool) -> Iterator[tuple[ChainLink, Mark]]:
        """Find the left side, and judge each step by it. One that cannot be read leaves the others to be marked."""
        first, *others = chain.links
        head: Expression | None = None
        previous: list[Expression] = []
        mark, proportional = Mark("right"), False
        for link in chain.links:
            try:
                proportional |= link.relation == "∝"
                if link.relation == "⊥":
                    yield link, self.suppositions.excused(chain, self._independence(link.text), None)
                    continue
                written = self.reader.read(link.text, head, is_head=link is first and bool(others))
                if link is first and chain.labels:
                    head = self._row(chain, written)
                    if head is None and not is_plain(written):
                        yield link, Mark("unread", "No formula over this row's variables comes before it.")
                elif head is not None and link is others[0] and not chain.labels:
                    head, defined = self._defined(head, written, first.lines.start)
                    if defined:
                        yield from [(first, Mark("right")), (link, defined)]
                        continue
                if head is None:
                    head = written
                    if link is not first or not others:
                        yield from ((link, each) for each in self._alone(chain, written, is_title))
                    continue
                stated = self.reader.resolved(written)
                sides = StepSides(head, previous[0] if previous else head, written)
                if link.relation in _ORDERINGS:
                    mark = self._ordering(sides.before, link.relation, stated)
                    head, previous = stated, []
                else:
                    # A bound is rounded to its safe side.
                    is_bound = chain.stance == "wanted" and link.relation == "≈"
                    is_cut = is_bound or bool(re.search(r"\d(?:\.\.\.|…)", link.text))
                    how = proportional, is_cut, link.relation == "≈", chain.stance in ("asked", "wanted")
                    step = WrittenStep(head, written, stated, previous, mark.is_mistake, *how)
                    mark, previous = judge(self.ledger, step)
                yield from [(first, Mark("right")), (link, self.suppositions.excused(chain, mark, sides))]
            except SymbnError as error:
                check_time()
                if link is first and not chain.labels:
                    self._forget_tables()  # The rows below may be its own.
                yield link, Mark("unread", f"It was not read: {error.cause if link.text else 'a side is missing'}.")

    def _forget_tables(self) -> None:
        self.ledger.tables.clear()
        self.tabled = None

    def _is_event(self, text: str) -> bool:
        """Prose may name an event, as in `observing Host = 3`."""
        with suppress(SymbnError):
            return read_event(self.model, text) is not None
        return False

    def _is_noisy_or(self, text: str) -> bool:
        """Whether it is the general formula of one of the network's noisy-ORs."""
        form = r"P\((.+)\| *causes *\) = 1 [-−] (\(1 [-−] *leak *\))? *(?:[Π∏]|\\?prod)_i *\(1 [-−] w_i *\)"
        with suppress(SymbnError):
            if found := re.fullmatch(form, " ".join(text.split())):
                for variable, state in settings_in(self.reader.read(f"P({found[1]})")):
                    if isinstance(its := self.model.definitions.get(variable), NoisyMax) and len(its.ranks) == 2:
                        return state == its.ranks.index(0) and bool(found[2] or not its.parts[0][state,])
        return False

    def _independence(self, text: str) -> Mark:
        if solve(self.ledger.problem, read_query(self.model, text).question).result.fields().get("value"):
            return Mark("right")
        return Mark("wrong", f"The graph does not give {text}.", "independence")

    def _ordering(self, left: Expression, relation: str, right: Expression) -> Mark:
        ledger = self.ledger
        sides = [ledger.cell(side, true_row(self.model, free_indices(side))) for side in (left, right)]
        true, own = ledger.gaps(*sides), ledger.gaps(*(ledger.believed(side, mistakes=True) for side in sides))
        if ledger.invented or not all(isinstance(gap, Fraction) for grid in (true, own) for gap in grid.values.flat):
            raise SymbnError("only numbers can be compared")
        is_true, follows = (all(_ORDERINGS[relation](gap, 0) for gap in grid.values.flat) for grid in (true, own))
        if is_true or follows:
            return Mark("right" if is_true else "follows")
        return Mark("wrong", f"The sides are {shown(ledger, sides[0])} and {shown(ledger, sides[1])}.")

    def _alone(self, chain: WrittenChain, written: Expression, is_title: bool) -> Iterator[Mark]:
        """A formula that is said to equal nothing. In prose or as a title it claims nothing, but a number does."""
        earlier = [table for table, _ in islice(self.ledger.tables, _TABLES_TRIED)]
        earlier += [held.formula for held in islice(reversed(self.ledger.held.values()), _TABLES_TRIED)]
        self.ledger.note_table(written)
        is_mention = chain.in_prose or is_title or isinstance(written, Probability | NamedFactor)
        if is_plain(written) and not chain.links[1:]:
            yield self._repeated(written)
        elif chain.links[1:] or is_numbers(written) or not is_mention:
            earlier += [quotient(pulled_out(table, self.model.sizes)[1]) for table in earlier]
            is_known = not chain.links[1:] and any(self.ledger.equal(written, table) for table in earlier)
            yield Mark("right") if is_known else Mark("unread", "No left side says what this is equal to.")

    def _repeated(self, written: Expression) -> Mark:
        """Numbers that are the value of nothing must be ones that the working has reached."""
        for number in (part for part in walk(written) if isinstance(part, Number)):
            source = self.ledger.source_of(number, mistakes=True)
            if source is None and number.value not in self.ledger.exact:
                return Mark("unread", f"Nothing says what {number.text} is the value of.")
            if source and source.is_mistake:
                return Mark("follows")
        return Mark("right")

    def _row(self, chain: WrittenChain, written: Expression) -> Expression | None:
        """What a row is a cell of: the formula of the row above, or else one of the latest over its variables."""
        is_below, self.last_row = chain.links[0].lines.start == self.last_row + 1, chain.links[-1].lines[-1]
        cells: dict[Expression, Expression] = {}
        for table, axes in self.ledger.tables:
            is_open = len(axes) == len(chain.labels) and (not is_below or table is self.tabled)
            if is_open and (row := self.reader.row(chain.labels, axes)):
                cells[substituted(table, row, self.model.sizes)] = table
            if len(cells) == _TABLES_TRIED:
                break
        if not cells:
            self._forget_tables()  # A table of another kind has begun.
            return None
        self.tabled = cells[cell := self._likeliest(list(cells), written)]
        return cell

    def _likeliest(self, candidates: Sequence[Expression], written: Expression) -> Expression:
        for candidate in candidates:
            with suppress(SymbnError):
                if self.ledger.near(written, candidate):
                    return candidate
        return candidates[0]

    def _defined(self, head: Expression, written: Expression, line: int) -> tuple[Expression, Mark | None]:
        """The left side as it stands after the chain's first step, and that step's mark if it is a definition."""
        ledger = self.ledger
        if isinstance(head, Normaliser):
            head = self.reader.anew(self.reader.factor(head.name))
            if ledger.scales:
                self._define_normaliser(head, written)
                return head, None
        if isinstance(head, NamedFactor) and head.name in ("sum", "denominator") and self.tabled:
            totals = self._totals(self.tabled)
            ledger.define(head := self.reader.anew(head), self._likeliest(totals, written))
            return head, None
        if not isinstance(head, NamedFactor):
            ledger.note_table(head := self.reader.resolved(head))
            if isinstance(head, Probability):
                self.observed |= {variable for variable, _ in settings_in(Probability(head.given))}
            return head, None
        is_new = ledger.cell(head, next(ledger.rows(head))) not in ledger.cells
        is_factor = bool(head.arguments or re.match(r"[fτψφ]\d", head.name))
        if not is_new and is_factor and (is_numbers(written) or (head.arguments and not free_indices(head))):
            ledger.note_table(head)
            return head, None
        return self._define_factor(head, written, line, is_new)

    def _define_normaliser(self, head: NamedFactor, written: Expression) -> None:
        """α is one of the scales that the working has used, and Z is the reciprocal of one."""

        def turned(formula: Expression) -> Expression:
            return run("/", [ONE, formula]) if head.name == "Z" else formula

        scales = {turned(scale): scale for scale in self.ledger.scales[:_TOTALS_TRIED]}
        value = self._likeliest(list(scales), written)
        self.ledger.define(head, value)
        self.ledger.held[scales[value]] = Held(turned(head), {}, False)

    def _totals(self, table: Expression) -> list[Expression]:
        """What a table's sum may mean: that of all its rows, or of those with one state of the evidence."""
        ledger, axes = self.ledger, free_indices(table)
        sums = [Sum(tuple(i for i in axes if i.variable not in kept), table) for kept in ((), self.observed)]
        return [ledger.cell(each, row) for each in sums for row in islice(ledger.rows(each), _TOTALS_TRIED)]

    def _define_factor(
        self, head: NamedFactor, written: Expression, line: int, is_new: bool
    ) -> tuple[NamedFactor, Mark]:
        """Cells that are new add to a factor. Any others give its name another meaning."""
        ledger, sizes = self.ledger, self.model.sizes
        spare = [index for index in free_indices(written) if index not in free_indices(head)]
        true = true_row(self.model, (i for i in spare if i.variable in {*self.observed, *dict(head.arguments)}))
        ledger(written := substituted(self.reader.resolved(written), true, sizes))
        head = head if is_new and head.name in self.reader.editions else self.reader.anew(head)
        lacking = [index for index in spare if index not in true]
        ledger.define(head, substituted(written, dict.fromkeys(lacking, 0), sizes))
        ledger.note_table(head)
        if lacking:
            names = listing(self.model.names[index.variable] for index in lacking)
            return head, Mark("wrong", f"The right side depends on {names}, but {head.name} does not.")
        mark = self._repeated(written) if is_plain(written) else Mark("right")
        ledger.remember(head, written, line)
        # In many books b stands for any state of B, so f(b) = Σ_a P(a | b) defines f(¬b) too.
        general = {Index(variable, state): EACH for variable, state in head.arguments if state > EACH}
        if general and not is_numbers(written) and not has_decimals(written):
            with suppress(SymbnError):
                ledger.define(substituted(head, general, sizes), substituted(written, general, sizes))
        ledger.notice(written)
        return head, mark
