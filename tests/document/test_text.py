import re
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from symbn.document import render
from symbn.document.blocks import Bar, Document, Heading, NumberedStep, Paragraph, Tabular, chain
from symbn.document.math import Name, Numeral, product, ratio, row, sup
from tests.document.samples import DERIVATION, EVERYTHING, FORMULAS, LONG, PICTURES, P, formulas, long_sum, r, s


def test_a_derivation():
    assert render.text(DERIVATION).splitlines() == [
        "P(R | w)",
        "",
        "1. Write the joint by the chain rule.",
        "",
        "   P(R | w) = α P(R, w)",
        "            = α P(R) Σ_s P(s | R) P(w | s, R)",
        "",
        "2. Sum out S.   f₁(R) = Σ_s P(s | R) P(w | s, R)",
        "",
        "    r  0.01 × 0.99 + 0.99 × 0.8 = 0.8019",
        "   ¬r  0.4 × 0.9   + 0.6 × 0    = 0.36",
        "",
        "P(r | w)  = 891/2491  ≈ 0.357688",
        "P(¬r | w) = 1600/2491 ≈ 0.642312",
    ]


@pytest.mark.parametrize(
    ("formula", "unicode", "ascii"),
    [
        (FORMULAS[0], "θ_{r | +s} ∝ r¹ − (1 − p)²", "theta_{r | +s} propto r^1 - (1 - p)^2"),
        (FORMULAS[1], "(1 + √5) / (2 p) ≠ R^(1/3) · -1.2e-400", "(1 + sqrt(5)) / (2 p) != R^(1/3) * -1.2e-400"),
        (FORMULAS[3], "⟨0.2%, 1,024, 1/3⟩ → {R, S}", "<0.2%, 1,024, 1/3> -> {R, S}"),
        (product(ratio(1, 2), r), "(1/2) r", "(1/2) r"),
        (row(1, "/", ratio(r, s)), "1 / (r/s)", "1 / (r/s)"),
        (ratio(Numeral("1/3"), Numeral("2/5")), "(1/3)/(2/5)", "(1/3)/(2/5)"),
        (sup(Numeral("-2"), 2), "(-2)²", "(-2)^2"),
        (sup(sup(r, 2), 3), "(r²)³", "(r^2)^3"),
        (P(Name("Größe"), Name("λ"), Name("雨")), "P(Größe | λ, 雨)", r"P(Grosse | lambda, \u96e8)"),
        (Name("a\x1b[2J\u202eb\n"), r"a\x1b[2J\u202eb\n", r"a\x1b[2J\u202eb\n"),
    ],
)
def test_spellings(formula, unicode, ascii):
    assert render.line(formula) == unicode
    assert render.line(formula, ascii=True) == ascii


@pytest.mark.parametrize("width", [30, 47, 80, 131])
@pytest.mark.parametrize("ascii", [False, True])
def test_lines_fit(width, ascii):
    for document in (EVERYTHING, LONG):
        text = render.text(document, width, ascii)
        assert max(map(cell_len, text.splitlines())) <= width
        assert text.isascii() or not ascii


@given(formulas(), st.integers(20, 60))
def test_wrapping_loses_no_digit_or_letter(formula, width):
    text = render.text(Document((chain(r, formula),)), width)
    assert max(map(cell_len, text.splitlines())) <= width
    wrapped, whole = (re.findall("[a-zA-Z3-9]", normalize("NFKC", each)) for each in (text, render.line(formula)))
    assert wrapped == ["r", *whole]


def test_a_fraction_too_long_to_stack_keeps_its_meaning():
    text = render.text(Document((Paragraph(row(1, "/", ratio(long_sum(3), 2))),)), 30)
    assert "".join(text.split()) == "1/((0.0×0.25+0.1×0.25+0.2×0.25)/2)"


def test_a_sum_breaks_between_its_terms_and_its_value_ends_the_last_line():
    assert render.text(Document((Tabular(((r, long_sum(4), row("=", 1)),)),)), 36).splitlines() == [
        "r  0.0 × 0.25 + 0.1 × 0.25",
        "   + 0.2 × 0.25 + 0.3 × 0.25 = 1",
    ]


def test_wide_characters_take_two_columns():
    table = Tabular((("雨天", Numeral("1"), Bar(0.5)), ("dry", Numeral("10"), Bar(float("nan")))), ("X", "n", ""), "lr")
    assert render.text(Document((table,))).splitlines()[2:] == ["雨天   1  ██████████", "dry   10"]


def test_steps_count_from_each_heading():
    document = Document((NumberedStep("a"), Paragraph("b"), NumberedStep("c"), Heading("d"), NumberedStep("e")))
    assert render.text(document).split("\n\n") == ["1. a", "b", "2. c", "d", "1. e"]


def test_figures_are_left_out():
    assert render.text(PICTURES) == ""


def test_results_too_wide_for_a_table_become_equations():
    table = Tabular(((P(Name("LongName"), Name("Other")), row("=", Numeral("1" * 12 + "/" + "3" * 12)), row("≈", 1)),))
    assert render.text(Document((table,)), 46).splitlines() == [
        "P(LongName | Other)",
        "   = 111111111111/333333333333 ≈ 1",
    ]


def test_a_table_gives_up_its_bars_before_it_becomes_a_list():
    table = Tabular((("P(Mammogram)", "0.008", Bar(1), "0.913"),), ("entry", "now", "", "elasticity"))
    wide, narrow, narrowest = (render.text(Document((table,)), width) for width in (60, 40, 24))
    assert "█" in wide
    assert narrow.splitlines()[-1].split() == ["P(Mammogram)", "0.008", "0.913"]
    assert "entry: P(Mammogram)" in narrowest
