"""A learned network: what it was learned from, what to beware of, and the working."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Cell, Conclusion, Figure, Heading, NumberedStep, Paragraph, Tabular
from symbn.document.figures import Axis, LineChart, Series
from symbn.document.math import Name, Numeral, big, call, product, ratio, row
from symbn.errors import counted, listing
from symbn.model.spelling import declaration_text
from symbn.questions.dispatch import Solved
from symbn.questions.learning.climbing import Climb
from symbn.questions.learning.counting import DECIMALS
from symbn.questions.learning.explain.counts import ENTRIES_WORKED, learned_tables, working
from symbn.questions.learning.explain.records import notes_of, prior_text, records_text, rounded
from symbn.questions.learning.tables import Learning
from symbn.working.graphs import arcs_text
from symbn.working.notation import Notation, between
from symbn.working.pictures import fits_a_page, network_picture
from symbn.working.results import left_out
from symbn.working.style import Style


def explain(solved: Solved[Learning], style: Style) -> Iterator[Block]:
    result = solved.result
    write, climb = Notation(result.model, style), result.climb
    yield Heading(f"{'A network' if climb else 'Tables'} learned from {records_text(result.data)}")
    if style.working:
        if climb is not None:
            yield from _search(write, climb)
        yield from working(result, write)
    body: list[Block] = [Tabular(tuple(_summary(result, style)))]
    if climb is not None:
        body += _equivalence_class(result, write, climb)
    if style.working or style.fits(result.size, ENTRIES_WORKED):
        body += learned_tables(result, write)
    yield Conclusion(tuple(body))
    yield from notes_of(result.notes)
    yield from _warnings(result, write)
    if style.figures:
        yield from _figures(result)


def _summary(result: Learning, style: Style) -> Iterator[tuple[Cell, ...]]:
    run, climb = result.run, result.climb
    if climb is not None:
        name = "BIC" if climb.search.score == "bic" else "BDeu"
        variables, more = style.cut(result.model.variables, 12)
        states = "; ".join(declaration_text(each.name, each.states) for each in variables)
        yield "States", f"{states}; and more{style.more}" if more else states
        yield "Arcs", f"{len(climb.graph.arcs):,}, by hill climbing on {name}"
        if climb.score is not None:
            yield name, row("≈", rounded(climb.score, style))
    method = "counting"
    if run is not None:
        steps = counted(run.steps, "step")
        method = (
            f"EM, which converged in {steps}" if run.converged and not result.options.iterations else f"{steps} of EM"
        )
    yield "Tables", f"{prior_text(result.options.prior)}, by {method}"
    for tie in result.options.ties:
        yield "Tied", listing(result.model.names[variable] for variable in tie)
    yield "Entries", "exact" if result.exact else f"rounded to {DECIMALS} decimal places"
    ending = row("≈", rounded(result.log_likelihood, style))
    yield "Log-likelihood", ending if run is None else (ending, ", from ", rounded(run.trace[0], style))
    if len(result.runs) > 1:
        yield "Each start led to", between(", ", (rounded(each.trace[-1], style) for each in result.runs))


def _search(write: Notation, climb: Climb) -> Iterator[Block]:
    search, x, u = climb.search, Name("x"), Name("u")
    if search.score == "bic":
        fit = product(big("Σ", u, x), call("N", u, x), call("ln", call("P", row(x, "|", u))))
        formula = row(fit, "-", product(ratio(Name("k"), 2), call("ln", Name("N"))))
        yield NumberedStep(
            "Score a graph by BIC: its log-likelihood, less a charge for its k free numbers.", (), formula
        )
    else:
        scoring = f"Score a graph by BDeu, with an equivalent sample size of {search.sample_size:g}."
        yield NumberedStep(scoring, (), call("ln", call("P", row(Name("data"), "|", Name("graph")))))
    moves, more = write.style.cut(climb.moves, 80)
    lines = tuple(
        (Numeral(str(at)), kind, arcs_text(write, [arc], "→"), rounded(round(gain, 6), write.style))
        for at, (kind, arc, gain) in enumerate(moves, 1)
    )
    sentence = f"From {'the required arcs' if search.required else 'no arcs'}, make the best move each time."
    if any(move.gain < 1e-6 for move in climb.moves):
        sentence += " A move that gains nothing, or loses, is kept only if it leads higher."
    table = Tabular(lines, ("", "Move", "Arc", "Gain"), "rllr") if lines else Paragraph("No move raises the score.")
    yield NumberedStep(sentence, (table, *left_out(write.style, more, "move")))


def _equivalence_class(result: Learning, write: Notation, climb: Climb) -> Iterator[Block]:
    directed, undirected = result.arcs()
    lines = [("Directed by the data", arcs_text(write, directed, "→"))]
    if required := [arc for arc in undirected if arc in climb.search.required or arc[::-1] in climb.search.forbidden]:
        lines.append(("Directed as you asked", arcs_text(write, required, "→")))
        undirected = [arc for arc in undirected if arc not in required]
    yield Tabular((*lines, ("Not directed by the data", arcs_text(write, undirected, "—"))))
    if undirected:
        yield Paragraph(
            "Networks that point the undirected links otherwise fit just as well, if they make no cycle or new "
            "v-structure. The saved network is one of them, so do not read its arcs as causes."
        )
    if result.data.gaps:
        yield Paragraph("Each move was scored on the records that have all of its variables.")


def _warnings(result: Learning, write: Notation) -> Iterator[Block]:
    if empty := list(result.empty_rows()):
        (shown, more), parents = write.style.cut(empty, 10), result.model.graph.parents
        rows = [write.p([write.variable(v)], write.values(zip(parents[v], states, strict=True))) for v, states in shown]
        fate = "unchanged" if result.options.prior.worth else "uniform"
        lead = f"{counted(len(empty), 'row')} had no data, and {'is' if len(empty) == 1 else 'are'} {fate}: "
        remedy = "add records that reach it, give the variable fewer parents, or tie it to another."
        yield Paragraph(
            (lead, between(", ", rows), f" and {more:,} more" if more else "", f". To learn such a row, {remedy}")
        )
    if zeros := sorted(result.zeros(), key=lambda zero: zero[1]):
        yield Paragraph(
            f"{counted(len(zeros), 'entry is', 'entries are')} zero, but from few cases. The network takes such a "
            "state to be impossible; a prior of 1 would keep it possible."
        )
        (listed, more), sign = write.style.cut(zeros, 10), "=" if result.exact else "≈"
        lines = [
            (row(write.entry(at), sign, 0), f"from {float(n):.3g} {'case' if n == 1 else 'cases'}") for at, n in listed
        ]
        yield Tabular(tuple(lines))
        yield from left_out(write.style, more, "zero")


def _figures(result: Learning) -> Iterator[Block]:
    if result.climb is not None and fits_a_page(result.model):
        graph, names = network_picture(result.model), result.model.names
        loose = {(names[parent], names[child]) for parent, child in result.arcs()[1]}
        edges = tuple(edge._replace(directed=(edge.tail, edge.head) not in loose) for edge in graph.edges)
        yield Figure(graph._replace(edges=edges), "The equivalence class. The data cannot direct a plain line.")
    if (run := result.run) is not None and run.steps > 2:
        series = Series("", tuple(range(run.steps + 1)), tuple(run.trace))
        yield Figure(LineChart(Axis("EM step"), Axis("Log-likelihood"), (series,)))
