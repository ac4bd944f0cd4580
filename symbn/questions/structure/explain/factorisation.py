"""The joint as a product of tables, and the count of free numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator

from symbn.document.blocks import Block, Conclusion, Heading, NumberedStep, Paragraph, Tabular, bullets, chain
from symbn.document.math import Math, Numeral, Word, call, fenced, joined, product, row, sup
from symbn.questions.dispatch import Solved
from symbn.questions.structure import Joint
from symbn.questions.structure.factorisation import Factorisation
from symbn.questions.structure.summary import free_in_table, free_numbers
from symbn.working.brackets import plus
from symbn.working.notation import Notation, count_text
from symbn.working.pictures import question_figure
from symbn.working.results import conclusion, left_out
from symbn.working.style import Style

_LONGEST_CHAIN_RULE = 12
_TABLES_LISTED = 60


def explain(solved: Solved[Factorisation], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.result.model, style)
    figure = question_figure(style, result.model)
    if not isinstance(result.question, Joint):
        return [Heading("The number of free parameters"), *figure, *_parameters(write, result.variables)]
    blocks = [*figure, *_joint(write, result.variables)]
    if style.figures and style.working:
        from symbn.working.given import with_given

        blocks = with_given(write, result.question, blocks)
    return [Heading("The joint distribution"), *blocks]


def _joint(write: Notation, variables: list[int]) -> Iterator[Block]:
    decisions = write.model.decisions
    done = [call("do", write.variables(decisions))] if decisions else []
    short = len(variables) <= _LONGEST_CHAIN_RULE
    left = write.p(map(write.variable, variables) if short else [Word("all variables")], done)
    rule = "Write the chain rule, with parents before children."
    local = "Given its parents, each variable is independent of the others before it"
    if write.style.working and short:
        terms, drops = [], []
        for at, variable in enumerate(variables):
            terms.append(write.p([write.variable(variable)], [*map(write.variable, variables[:at]), *done]))
            if at + len(decisions) > len(write.model.graph.parents[variable]):
                drops.append(row(terms[-1], "=", write.table(variable)))
        yield NumberedStep(rule, (chain(left, product(*terms or [Numeral("1")])),))
        if drops:
            yield NumberedStep(f"{local}.", (bullets(drops),))
        else:
            yield NumberedStep(f"{local}. Here there are no others.")
    elif write.style.working:
        yield NumberedStep(f"{rule} {local}, so only they stay after its bar. The unsimplified product is left out.")
    yield Conclusion((chain(left, product(*[*map(write.table, variables)] or [Numeral("1")])),))


def _parameters(write: Notation, variables: list[int]) -> Iterator[Block]:
    model = write.model
    free, full = free_numbers(model)
    if write.style.working:
        listed, more = write.style.cut(variables, _TABLES_LISTED)
        counts = [count_text(free_in_table(model, v)) for v in listed]
        rows = []
        for v, count in zip(listed, counts, strict=True):
            combinations = joined("×", [model.sizes[parent] for parent in model.graph.parents[v]] or [1])
            if v in model.definitions:
                combinations = row(model.definitions[v].free_rows, Word(f" for {model.definitions[v].kind}"))
            rows.append((write.table(v), combinations, row(model.sizes[v], "-", 1), count))
        table = Tabular(tuple(rows), ("Table", "Rows", "Free in a row", "Free numbers"), "lrrr")
        total = Paragraph(("In all, ", row(plus(map(Numeral, counts)), "=", Numeral(count_text(free))), "."))
        sentence = "A table has a row for each combination of the parents' states, and each row sums to 1."
        yield NumberedStep(sentence, (table, *(left_out(write.style, more, "table") or [total])))
        worlds, text = row(_powers(model.sizes[v] for v in variables), "-", 1), count_text(full)
        if model.decisions:
            worlds = row(fenced(worlds), "×", _powers(model.sizes[decision] for decision in model.decisions))
        formula = row(worlds, "≈" if text.startswith("about") else "=", Numeral(text.removeprefix("about ")))
        yield NumberedStep("The full joint has an entry for each world, and they sum to 1.", formula=formula)
    yield conclusion(f"{count_text(free, 'free number')}, against {count_text(full)} for the full joint.")


def _powers(sizes: Iterable[int]) -> Math:
    """2⁴ × 3."""
    counts = sorted(Counter(sizes).items())
    return joined("×", [sup(Numeral(str(size)), n) if n > 1 else size for size, n in counts] or [1])
