"""What the working of diff, solve, tune and range share: the formula as a function."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep
from symbn.document.math import Math, Name, Word, call, fenced, product, ratio, row, sub, sup
from symbn.engine.problem import Problem
from symbn.model.questions import Expression, Unknown
from symbn.model.table import Entry
from symbn.questions.explaining import blocks_of
from symbn.questions.sensitivity.candidates import Candidates
from symbn.questions.sensitivity.function import SensitivityFunction
from symbn.working.notation import Notation, conditional
from symbn.working.reals import span_math
from symbn.working.results import equation, short

_PARTS_WORKED = 3


def function_steps(function: SensitivityFunction, write: Notation) -> Iterator[Block]:
    """Each row's co-variation, then the working of each probability with the unknowns as letters."""
    yield from _covariation(function, write)
    parts = function.record.parts if function.record else {}
    for part, result in parts.items():
        if len(parts) <= _PARTS_WORKED:
            blocks = blocks_of(result, write.style._replace(figures=False))
            yield from (block for block in blocks if not isinstance(block, Heading | Conclusion))
        if (value := result.value) is not None and part != function.expression:
            yield NumberedStep("In lowest terms:", (equation(write, short(write, part), value),))


def candidate_math(write: Notation, candidates: Candidates, unknown: Unknown) -> Math:
    """An entry, a letter, a weight or a utility. `write` is for the network as the user has it."""
    if isinstance(unknown, str):
        if unknown not in candidates.payoffs:
            return write.letter(unknown)
        at, cell = candidates.payoffs[unknown]
        name, parents, _ = write.model.utilities[at]
        return call(Name(name), *write.values(zip(parents, cell, strict=True)))
    if unknown.variable not in candidates.owners:
        return write.entry(unknown)
    cause = write.values(zip(candidates.problem.model.graph.parents[unknown.variable], unknown.row, strict=True))
    effect = write.value(candidates.owners[unknown.variable], unknown.state)
    return conditional(Word("weight" if cause else "leak"), [effect], cause)


def coefficient_names(write: Notation) -> list[Math]:
    """a, b, c and d, unless one of them has a meaning in the network."""
    is_free = all(write.unused(name, "") for name in "abcd")
    letter = write.unused("k", "u", "v", "κ")
    return [Name(name) if is_free else sub(Name(letter), at) for at, name in enumerate("abcd", 1)]


def hyperbola_math(write: Notation, x: Math) -> tuple[Math, Math]:
    """(ax + b)/(cx + d), and its derivative."""
    a, b, c, d = coefficient_names(write)
    below = row(product(c, x), "+", d)
    slope = ratio(row(product(a, d), "-", product(b, c)), sup(fenced(below), 2))
    return ratio(row(product(a, x), "+", b), below), slope


def covariation_rule(problem: Problem) -> str:
    """What the other entries of a row do when one changes."""
    return "share the rest equally" if problem.clauses.equal_shares else "keep their proportions"


def _covariation(function: SensitivityFunction, write: Notation) -> Iterator[Block]:
    model, rows = function.problem.model, dict.fromkeys(u[:2] for u in function.names if isinstance(u, Entry))
    for variable, parents in rows:
        entries = model.table(variable).row(parents)
        lines = [Line(write.entry(Entry(variable, parents, s)), "=", write.number(e)) for s, e in enumerate(entries)]
        varied = [write.entry(u) for u in function.names if isinstance(u, Entry) and u[:2] == (variable, parents)]
        rule = covariation_rule(function.problem)
        rule += "" if function.problem.clauses.equal_shares else ", or share equally if they were all 0"
        ending = "." if len(entries) == 2 else f"; the other entries {rule}."
        yield NumberedStep(
            ("Let ", write.listed(varied), " vary. The row must still sum to 1", ending), (Equations(tuple(lines)),)
        )


def formula_lines(write: Notation, of: Expression, function: SensitivityFunction) -> list[Block]:
    """`P(b | j) = …`, or a line for each stretch where a policy is best."""
    if len(function.pieces) == 1:
        return [Equations((Line(short(write, of), "=", write.number(function.formula)),))]
    pieces = [row(write.number(f), Word("  on "), span_math(write, span)) for span, f in function.pieces]
    return [Equations(tuple(Line(short(write, of), "=", piece) for piece in pieces))]
