"""What the explanations of learning and scoring share."""

from collections.abc import Sequence
from fractions import Fraction
from math import isinf

from symbn.algebra.digits import exact_text, rounded_text
from symbn.document.blocks import Block, bullets
from symbn.document.math import Math, Numeral, row
from symbn.errors import counted
from symbn.model.data import Data
from symbn.questions.learning import Prior
from symbn.working.style import Style


def rounded(value: float, style: Style) -> Math:
    """A float to the digits asked for, as far as it has them. A large one keeps a decimal place, not an exponent."""
    if isinf(value):
        return row("-", "∞")
    digits = min(max(style.digits, len(str(int(abs(value)))) + 1), 12)
    return Numeral(rounded_text(Fraction(f"{value:.14g}"), digits))


def records_text(data: Data) -> str:
    gaps = f", {counted(data.missing_cells, 'cell')} missing" if data.missing_cells else ""
    return f"{data.name} ({counted(data.total, 'record')}{gaps})"


def prior_text(prior: Prior) -> str:
    if prior.worth:
        return f"the network's own as a prior, each row worth {exact_text(prior.worth)} cases"
    if prior.sample_size:
        return f"an equivalent sample size of {exact_text(prior.sample_size)}"
    return f"a pseudo-count of {exact_text(prior.pseudo_count)}" if prior.pseudo_count else "maximum likelihood"


def notes_of(notes: Sequence[str]) -> list[Block]:
    return [bullets(notes)] if notes else []
