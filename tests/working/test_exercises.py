"""Lines that an examiner would query, in exercises that mix features."""

import pytest

import symbn

TEST = "P(D) = 0.1; P(T | D) = 0.9; P(T | ~D) = {}"
CHAIN = "P(X[0]) = 0.5; P(X[t] | X[t-1]) = π; P(X[t] | ~X[t-1]) = 0.2; P(Y[t] | X[t]) = 0.9; P(Y[t] | ~X[t]) = α"
JOINT = "P(X, Y):\n 0 0 1/6\n 0 1 1/4\n 1 0 1/12\n 1 1 1/2"
COMPOUND = "P(C) = 0.7; P(A | C) = 0.05; P(A | ~C) = 0.8; P(B) = 0.6"
OIL = (
    "P(Oil) = 0.5\nR: no, open, closed\nP(R | Oil):\n T .1 .4 .5\n F .6 .3 .1\ndecision D\nU(D, Oil):\n T T 9\n else 0"
)


def derived(network, question, **options):
    return " ".join(symbn.parse(network).derive(question, **options).text().split())


@pytest.mark.parametrize("letter", ["α", "alpha"])
def test_the_normaliser_is_not_a_letter_of_the_network(letter):
    net = symbn.parse(TEST.format(letter))
    working = net.derive("P(d | t)").text()
    assert f"η = 1 / (0.9 {letter} + 0.09)" in working
    assert net.mark(working)


def test_no_symbol_has_two_meanings():
    assert "= η ⟨0.9, α⟩" in derived(CHAIN, "P(X[1] | Y[1])")
    assert "ν(T) = π ν(T) + 0.2 ν(F)" in derived(CHAIN, "P(X[inf])")
    assert "(k₁ c + k₂) / (k₃ c + k₄)" in derived(TEST.format("c"), "diff(P(d | t), c)")


def test_a_rounded_sum_is_not_equal_to_its_exact_value():
    assert "≈ 0.166667 + 0.0833333 ≈ 0.25" in derived(JOINT, "H(X | Y)")
    assert "≈ 1 − (0.27 + 0.024) ≈ 0.71" in derived(COMPOUND, "P(a or b)", digits=2)
    assert "≈ 1 × 0.13 + 5 × 0.88 ≈ 4.5" in derived("N: 1, 5\nP(N) = 0.125, 0.875", "E[N]", digits=2)


def test_a_decision_sums_only_over_what_the_evidence_allows():
    assert "∝ Σ_{r ∈ {open, closed}} P(Oil) P(r | Oil)" in derived(OIL, "EU(d | R != no)")


def test_names_side_by_side_get_a_hint():
    with pytest.raises(symbn.SymbnError, match=r"X \* Y for a product"):
        derived(JOINT, "E[XY]")


def test_a_part_within_a_part_keeps_its_heading():
    text = derived(JOINT, "E[X * Y] - E[X] * E[Y]")
    assert "Find E[X × Y] Find P(X, Y) " in text
    assert "Find The" not in text


@pytest.mark.parametrize(
    "question", ["P(Rain[15] | {})", "P(Rain[1] | {})", "MAP(Rain[1..15] | {})", "series(Rain[1..15] | {})"]
)
def test_a_long_run_is_abridged_unless_it_is_wanted_in_full(question):
    answer = symbn.load("umbrella_world").ask(question.format("Umbrella[1..15]"))
    assert "slice 8" not in answer.derive().text()
    assert "slice 8" in answer.derive(full=True).text()


@pytest.mark.parametrize(("total", "wrong"), [("1.8", None), ("1.9", 2)])
def test_a_mean_is_marked_against_its_own_left_side(total, wrong):
    assert symbn.parse("N: 1, 5\nP(N) = 0.8, 0.2").mark(f"E[N] = Σ_n n P(n)\n= {total}").first_wrong == wrong


@pytest.mark.parametrize(("slope", "wrong"), [("0.9", None), ("0.1", 1)])
def test_a_derivative_is_marked(slope, wrong):
    marked = symbn.parse(TEST.format("q")).mark(f"∂P(t)/∂q = {slope}")
    assert (marked.first_wrong, marked.first_unread) == (wrong, None)


def test_the_joint_probability_that_a_note_speaks_of_is_shown():
    text = str(symbn.parse("P(A) = 0.3; P(B | A) = 0.5; P(B | ~A) = 0.1").ask("MAP(A | B ~ (0.8, 0.2))"))
    assert "P(¬a, B ~ (0.8, 0.2)) = 91/500" in text  # 0.7 × (0.1 × 0.8 + 0.9 × 0.2)
