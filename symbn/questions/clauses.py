"""A clause that a question has no use for is a mistake, and passing over it would hide that."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from symbn.catalogue import FORMS, UNKNOWN, UNKNOWNS, Clause, arguments, form_of
from symbn.engine.problem import Problem
from symbn.errors import SymbnError, listing
from symbn.model.expressions import operands, walk
from symbn.model.model import Model
from symbn.model.questions import INTERVAL, NO_CLAUSES, Belief, Clauses, Letter, Number, Question, Sampler, Unknown
from symbn.model.table import Entry


def refuse_unused(question: Question, clauses: Clauses) -> None:
    """Refuse a clause that the catalogue does not give the question, or that nothing within the question takes."""
    if clauses is NO_CLAUSES:
        return
    form, parts = form_of(question), walk(question)
    innermost = [part for part in parts if not operands(part) and not isinstance(part, Number)]
    planned = [part for part in innermost if not isinstance(part, Letter)]
    for clause in _used(clauses):
        if clause not in form.clauses:
            takers = listing(other.name for other in FORMS if clause in other.clauses)
            raise _no_use(form.name, clause, f"It is for {takers}." if clause not in ("with", "in terms of") else "")
        is_about_plans = clause == "order" or clause.startswith("using")
        if not (planned if is_about_plans else innermost):
            raise _no_use("this formula", clause)
        for part in parts if is_about_plans else ():
            if clause not in form_of(part).clauses:
                raise _no_use(form_of(part).name, clause)
    if clauses.order is not None and clauses.method not in ("elimination", "jointree"):
        raise _no_use(f"`using {clauses.method_name}`, which eliminates nothing,", "order")
    if clauses.equal_shares and not _varies_entries(parts, clauses):
        raise _no_use("a question that changes no entry", "sharing equally")


def _given(clauses: Clauses) -> list[Unknown]:
    """What `with` names."""
    return [*dict(clauses.changes), *(unknown for unknown, _, _ in clauses.box), *dict(clauses.priors)]


def with_file_priors(problem: Problem, question: Question) -> Problem:
    """Hand the file's intervals or distributions to a question that takes them. Of the rest, note what stands in."""
    model, clauses = problem.model, problem.clauses
    if not model.lets:
        return problem
    takes, given = form_of(question).clauses, _given(clauses)
    box, priors, taken = list(clauses.box), list(clauses.priors), []
    for name, prior in model.lets.items():
        if not isinstance(prior, Belief) or name in given or problem.values.get(name) != prior.mean:
            continue
        if prior.family == INTERVAL and "with … in" in takes:
            box.append((name, *prior.support))
        elif prior.family != INTERVAL and "with … ~" in takes:
            priors.append((name, prior))
        elif "with" in takes:
            taken.append(f"{name} {prior} is taken at its {'middle' if prior.family == INTERVAL else 'mean'}")
    notes = tuple(dict.fromkeys([*model.notes, *([listing(taken)] if taken else [])]))
    return problem._replace(
        model=replace(model, notes=notes), clauses=replace(clauses, box=tuple(box), priors=tuple(priors))
    )


def refuse_arcs(model: Model, question: Question) -> None:
    """Refuse a question about the arcs, where some of those are only the chain rule's."""
    form = form_of(question)
    if not (model.joints and form.is_about_arcs):
        return
    table = f"the joint table of {listing([model.names[variable] for variable in next(iter(model.joints))])}"
    hint = "For independence in its numbers, ask independent(X, Y | Z)."
    raise SymbnError(f"{form.name} is about arcs, and {table} has none", hint=hint)


def _used(clauses: Clauses) -> Iterator[Clause]:
    if clauses.changes:
        yield "with"
    if clauses.box:
        yield "with … in"
    if clauses.priors:
        yield "with … ~"
    if clauses.over:
        yield "over"
    if clauses.step:
        yield "step"
    if clauses.symbols:
        yield "in terms of"
    if clauses.order is not None:
        yield "order"
    if isinstance(clauses.method, Sampler):
        yield "using a sampler"
    elif clauses.method != "elimination":
        yield "using jointree" if clauses.method == "jointree" else "using enumeration"


def _varies_entries(parts: Sequence[Question], clauses: Clauses) -> bool:
    unknowns = [*_given(clauses), *clauses.symbols]
    for part in parts:
        if "sharing equally" in form_of(part).clauses:
            return True
        unknowns += chain(arguments(part, UNKNOWN), *arguments(part, UNKNOWNS))
    return any(isinstance(unknown, Entry) for unknown in unknowns)


def _no_use(subject: str, clause: Clause, more: str = "") -> SymbnError:
    return SymbnError(f"{subject} has no use for `{clause}`", hint=f"Leave the clause out. {more}".strip())
