"""A Σ-expression as a SymPy expression. It is built by name, so no text of the user's is parsed."""

import operator

import sympy

from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.language.spelling import question_text
from symbn.model import questions as q
from symbn.model.events import EACH
from symbn.model.expressions import fold_with, free_indices, normalised, rows, substituted
from symbn.model.sums import sides_of

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}
_TERMS_OF_A_MAXIMUM = 1024


def as_sympy(problem: Problem, whole: q.Expression) -> sympy.Expr:
    """An index is an integer symbol. Any part that is not a plain probability is a function named by its text."""
    model = problem.model

    def argument(variable: int, state: int) -> sympy.Expr:
        name = model.names[variable] + "'" * (EACH - state)
        return sympy.Symbol(name, integer=True) if state <= EACH else sympy.Integer(state)

    def convert(part: q.Expression) -> sympy.Expr:
        match part:
            case q.Tabulation(of):
                return convert(normalised(of))
            case q.Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case q.Letter(name):
                return problem.settings.symbols.get(name, sympy.Symbol(name))
            case q.Negative() | q.Operation():
                return fold_with(part, convert, lambda sign, left, right: _OPERATORS[sign](left, right))
            case q.Sum(over, body, maximise, states) if maximise or states:
                if model.cells(index.variable for index in over) > _TERMS_OF_A_MAXIMUM:
                    raise SymbnError("SymPy has no maximum over an index, and this has too many terms to write out")
                chosen = (row for row in rows(over, model.sizes) if not states or row[over[0]] in states)
                terms = [convert(substituted(body, row, model.sizes)) for row in chosen]
                return sympy.Max(*terms, evaluate=False) if maximise else sympy.Add(*terms)
            case q.Sum(over, body):
                return sympy.Sum(convert(body), *((argument(*i), 0, model.sizes[i.variable] - 1) for i in over))
        if (sides := sides_of(part)) is None:
            return sympy.Function(question_text(model, part))(*(argument(*index) for index in free_indices(part)))
        head, given, done = map(sorted, sides)
        known = [*(model.names[v] for v, _ in given), *(f"do({model.names[v]})" for v, _ in done)]
        name = "|".join(filter(None, [",".join(model.names[v] for v, _ in head), ",".join(known)]))
        return sympy.Function(f"P({name})")(*(argument(*pair) for pair in head + given + done))

    return convert(whole)
