"""Propagation in a junction tree: the potentials, each message, and the belief that the answer is read from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import prod

from msgspec import field

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Inline, Line, NumberedStep, Paragraph
from symbn.document.math import Math, call, row, sub
from symbn.engine.plan.steps import PlanBuilder, Step
from symbn.engine.problem import Problem
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import retold
from symbn.questions.jointree.explain.construction import JOINING, clique_name, tree_figure, tree_table, triangulation
from symbn.questions.jointree.propagation import Propagation
from symbn.questions.probability.explain.normalising import normalising_lines, totals
from symbn.questions.probability.posterior import Posterior
from symbn.working import conditioning
from symbn.working.elimination import definition, entries
from symbn.working.factors import Factors, argument, observations, relation
from symbn.working.notation import Notation
from symbn.working.results import briefly, sides
from symbn.working.style import Style

_FACTORS_WORKED = 60
_CLIQUES_LISTED = 80


class Messages(Factors, frozen=True):
    """Factors that go by their place in the tree: ψ₁, μ₁→₂."""

    names: Mapping[int, Math] = field(default_factory=dict)

    def term(self, slot: int, bound: Collection[int] = ()) -> Math:
        if slot not in self.names:
            return super().term(slot, bound)
        arguments = [argument(self.write, variable, {}, bound) for variable in self.plan.scopes[slot]]
        return call(self.names[slot], *arguments) if arguments else self.names[slot]


def explain(solved: Solved[Propagation], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    write = Notation(result.selection.model, style)
    working: list[Block] = []
    if result.schedule.potentials and (style.working or not result.answer.values):
        working += _working(problem, result, write)
    if result.answer.values is not None:
        # Below working, the marginals are equations, as after elimination.
        plain = style._replace(full=True) if style.working and not isinstance(result.answer, Posterior) else style
        return retold(solved, plain, working or tree_figure(result.construction, style))
    assert isinstance(result.answer, Posterior)
    missing = [table for table in result.selection.tables if write.model.tables[table] is None]
    why = ("there is no table for ", write.named(missing)) if missing else "its formula is too long to expand"
    ending = Paragraph(("There is no value, since ", why, "."))
    return [Heading(write.probability(result.answer.question)), *working, Conclusion((ending,))]


def _factors(result: Propagation, write: Notation) -> Messages:
    """The plan as the textbook has it: without its factors of ones, and with each message as one step."""
    (plan, assigned, potentials, messages, beliefs), tree = result.schedule, result.construction.tree
    tables = range(len(result.selection.tables))
    builder, names, steps = PlanBuilder(plan.sizes, plan.scopes), {}, []

    def add(slot: int, name: Math, operands: Sequence[int]) -> None:
        variables = builder.variables([slot, *operands])
        summed = tuple(variable for variable in variables if variable not in plan.scopes[slot])
        cells = plan.cells(slot) * prod(plan.sizes[variable] for variable in summed)
        steps.append(Step(slot, tuple(operands), summed, plan.scopes[slot], cells))
        names[slot] = name

    def received(clique: int, but: int | None = None) -> list[int]:
        return [potentials[clique], *(messages[other, clique] for other in tree.neighbours(clique) if other != but)]

    for clique, slot in enumerate(potentials):
        add(slot, sub("ψ", clique + 1), [operand for operand in assigned[clique] if operand in tables])
    for (sender, receiver), slot in messages.items():
        name = sub("δ" if write.style.notation == "koller" else "μ", row(sender + 1, "→", receiver + 1))
        add(slot, name, received(sender, receiver))
    for clique, slot in beliefs:
        add(slot, sub("β", clique + 1), received(clique))
    plain = plan._replace(inputs=tables, steps=steps, outputs=plan.outputs[1:])
    return Messages(write, result.selection._replace(keep=result.wanted[0]), plain, result.working, names=names)


def _working(problem: Problem, result: Propagation, write: Notation) -> Iterator[Block]:
    construction, selection, schedule = result.construction, result.selection, result.schedule
    yield from conditioning.preliminaries(write, problem.model)
    if barren := conditioning.barren(selection):
        why = ": what is not an ancestor of the question or the evidence sums to 1."
        yield NumberedStep(("Drop ", write.named(barren), why))
    if not any(set(result.wanted[0]).issubset(family) for family in write.model.families):
        wanted = write.named(result.wanted[0])
        yield NumberedStep(("The answer needs ", wanted, " in one clique, so join them by edges."))
    yield from triangulation(construction, problem.clauses.order, write)
    yield NumberedStep(JOINING, (*tree_table(construction, write), *tree_figure(construction, write.style)))
    if not write.style.fits(len(construction.tree.cliques), _CLIQUES_LISTED):
        yield NumberedStep(
            "Give each table to a clique, pass a message each way along each edge, and normalise a clique's belief. "
            f"The {len(schedule.messages):,} messages are left out."
        )
        return
    factors = _factors(result, write)
    seen = briefly(observations(write, selection.observed), "the evidence")
    fixed = (", with ", write.listed(seen), " entered") if seen else ""
    yield _group(factors, ("Give each table to a clique that holds its variables", fixed, "."), schedule.potentials)
    slots, root = list(schedule.messages.values()), clique_name(len(schedule.potentials) - 1)
    if slots:
        rule = (
            ". A message is the sender's potential times the messages from its other neighbours, summed down to the "
            "separator."
        )
        yield _group(factors, ("Collect: pass messages towards ", root, rule), slots[: len(slots) // 2])
        yield _group(factors, ("Distribute: pass messages back from ", root, "."), slots[len(slots) // 2 :])
    if isinstance(result.answer, Posterior):
        yield _reading(result.answer, schedule.beliefs[0][0], factors)
    else:
        yield _every_belief(result, factors)


def _group(factors: Messages, sentence: Inline, slots: Sequence[int]) -> NumberedStep:
    """Each factor's definition and, in a small tree, its entries."""
    steps = [factors.makers[slot] for slot in slots]
    lines = [Line(*definition(factors, step)) for step in steps]
    if not factors.write.style.fits(len(factors.names), _FACTORS_WORKED):
        return NumberedStep((sentence, " The tables are left out."), (Equations(tuple(lines)),))
    body: list[Block] = []
    for line, step in zip(lines, steps, strict=True):
        body += [Equations((line,)), *(entries(factors, step, factors.term(step.result)) if step.operands else ())]
    return NumberedStep(sentence, tuple(body))


def _reading(answer: Posterior, clique: int, factors: Messages) -> NumberedStep:
    write, slot = factors.write, factors.plan.outputs[0]
    step = _group(factors, ("Read the belief from ", clique_name(clique), ", and normalise."), [slot])
    if not factors.has_numbers(slot) or not (found := totals(factors, answer.sums[0])):
        return step
    left = write.p(*sides(write, answer.question))
    goal = conditioning.normalised_goal(write, left, left, cancelled=False)
    return NumberedStep(step.sentence, (*step.body, *normalising_lines(answer, factors, found, goal)))


def _every_belief(result: Propagation, factors: Messages) -> NumberedStep:
    slots = [slot for _, slot in result.schedule.beliefs if factors.plan.scopes[slot]]
    step = _group(factors, "Read each variable's belief from a clique that holds it, and divide by its total.", slots)
    if (total := result.schedule.plan.outputs[0]) not in result.working or not result.selection.observed:
        return step
    number = factors.total(result.working[total][0])
    evidence = conditioning.joint_of(factors.write, result.selection, result.answer.question.actions, ())
    line = Paragraph(("Each total is ", row(evidence, relation(number), number.math), "."))
    return NumberedStep(step.sentence, (*step.body, line))
