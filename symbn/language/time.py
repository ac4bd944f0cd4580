"""Time in a question: how far it needs the network unrolled, and its runs of slices written out one by one."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple
from unicodedata import normalize

from msgspec.structs import replace

from symbn.errors import Place, Source, SymbnError, counted
from symbn.language.latex import without_latex
from symbn.language.tokens import ANY_QUOTED, QUOTED, WORD, meaning
from symbn.model.model import Model
from symbn.model.names import find_state
from symbn.model.spelling import composed, name_text
from symbn.model.time import slice_name, template_of, unrolled
from symbn.model.vocabulary import fold, signed_state

_TIME = r"(?:[0-9]{1,15}|inf|∞|t(?:\s*[-+−]\s*[0-9]+)?)"
_RUN = rf"{_TIME}(?:\s*(?:\.\.\.?|…|:)\s*{_TIME})?"
_STATE = rf"(?:{QUOTED}|[-+−¬~!]?{WORD}|[-+−])"
_SETTING = re.compile(
    rf"\s*(?P<relation>==?|!=|≠)\s*(?:[(\[⟨](?P<states>\s*{_STATE}(?:\s*,\s*{_STATE})*+)[\s,]*[])⟩]|(?:{_STATE}|\*))"
    r"|\s+(?:not\s+)?in\s*\{[^{}]*\}"
)
_OPERATORS = tuple("+-−*/×·^<>≤≥=≠")
_NEGATED = re.compile(r"(?:\bnot|[-−¬~∼!])\s*$")


class SliceRun(NamedTuple):
    """One variable in the slices from `start` to `end`. `typed` is its name in the letter case that was used."""

    base: str
    typed: str
    start: float
    end: float
    is_range: bool
    place: Place

    @property
    def names(self) -> list[str]:
        times = [self.start] if self.start == self.end else range(int(self.start), int(self.end) + 1)
        return [slice_name(self.typed, time) for time in times]


def unrolled_for(model: Model, *texts: str) -> Model:
    """The network with the slices that these texts name, and no later ones. One without time is as it was."""
    if model.template is None or not (runs := list(runs_in(model, composed("\n".join(map(without_latex, texts)))))):
        return model
    first = template_of(model.template).first
    last = max(int(run.end) if run.end < inf else first + 1 for run in runs)
    named = {run.base for run in runs if run.start == first}
    limit = any(run.end == inf for run in runs)
    model = unrolled(model.template, last, named, limit=limit)
    # A zero can change the chain's classes or its period, and so its limit.
    note = "a formula at inf holds where no entry with a letter is 0; for other points, give every letter by `with`"
    return replace(model, notes=(*model.notes, note)) if limit and model.letters else model


def written_out(model: Model, text: str) -> str:
    """The text with `Rain[2]` for `Rain_2`, and `(U[1] = T, U[2] = F)` for `U[1..2] = (T, F)`."""
    pieces: list[str] = []
    text, done = composed(text), 0
    for run in runs_in(model, text):
        terms, end = _terms(model, run, text)
        pieces += text[done : run.place.offset], terms
        done = end
    return "".join([*pieces, text[done:]])


def runs_in(model: Model, text: str) -> Iterator[SliceRun]:
    """Each name with a time. A static variable, a state or a letter keeps its name."""
    assert model.template is not None
    template = template_of(model.template)
    bases = {fold(base): base for base in template.later}
    states = (state for variable in template.model.variables for state in variable.states)
    static = (name for at, name in enumerate(template.model.names) if at not in template.model.moments)
    taken = {*map(fold, static), *states, *template.model.letters, *model.values}
    names = "|".join(map(re.escape, sorted(template.later, key=len, reverse=True)))
    # Beside X and X1, X11 could be either's.
    is_doubtful = any(base[:cut] in bases and base[cut:].isdigit() for base in bases for cut in range(len(base)))
    joined = "" if is_doubtful else "|(?=[0-9])"
    pattern = (
        rf"#.*|(?:(?<![\w.])|(?<=[Σ∑]_)|(?<=sum_|max_))(?P<quote>\"?)(?P<base>(?i:{names}))"
        rf"(?:(?P<low>[₀-₉]{{1,15}})|\[\s*(?P<a>{_RUN})\s*\]|_\{{\s*(?P<b>{_RUN})\s*\}}|(?:_{joined})(?P<c>{_RUN})"
        rf"(?:\.\.(?P=base)_?(?P<end>[0-9]{{1,15}}))?(?!\w|\.\w)|\[[-+−.:,\d ]*\])(?P=quote)|{ANY_QUOTED}"
    )
    for found in re.finditer(pattern, text):
        if found["base"] and found[0] not in taken and fold(found[0]) not in taken:
            # What is no slice is refused, as t is.
            index = found["a"] or found["b"] or found["c"] or (found["low"] and normalize("NFKC", found["low"])) or "t"
            ends = [*re.split(r"\s*[.…:]+\s*", index), *filter(None, [found["end"]])]
            times = [inf if word in ("inf", "∞") else -1 if "t" in word else int(word) for word in ends]
            place = Source("", text).at(found.start(), len(found[0]))
            run = SliceRun(bases[fold(found["base"])], found["base"], times[0], times[-1], len(ends) > 1, place)
            _check(run, template.first)
            yield run


def _check(run: SliceRun, first: int) -> None:
    if min(run.start, run.end) < 0:
        hint = f"Write {run.base}[2], or {run.base}[1..3] for a run. To vary an entry in all slices, make it a letter."
        raise SymbnError("a question names a slice by its number", run.place, hint)
    if run.start < first:
        raise SymbnError(f"there is no slice {run.start}", run.place, f"The first is number {first}.")
    if run.end < run.start:
        raise SymbnError("this run of slices ends before it starts", run.place, "Put the earlier slice first.")
    if run.start < run.end == inf:
        hint = (
            "Give its last slice: 1..1000 shows where the answer settles. For the exact value, solve for a fixed point."
        )
        raise SymbnError("a run of slices cannot be endless", run.place, hint)


def _terms(model: Model, run: SliceRun, text: str) -> tuple[str, int]:
    """A run's terms, and where what they replace ends."""
    names, start, end = list(map(name_text, run.names)), run.place.offset, run.place.offset + run.place.length
    if not run.is_range:
        return names[0], end
    typed, before, setting = text[start:end], text[max(0, start - 20) : start], _SETTING.match(text, end)
    end, settings = setting.end() if setting else end, [setting[0] if setting else ""] * len(names)
    if _NEGATED.search(before) or text.startswith(("'", "’", "′"), end):
        hint = f"Write {typed} = F for none of them, or not ({text[start:end]}) for not all of them."
        raise SymbnError("a negated run could mean none of its slices, or not all of them", run.place, hint)
    is_operand = before.rstrip().endswith(_OPERATORS) or text[end : end + 20].lstrip().startswith(_OPERATORS)
    if is_operand or any(runs_in(model, settings[0])):
        hint = f"Write its slices out, as in {' + '.join(names[:2])}."
        raise SymbnError("a run of slices cannot be part of a sum or a comparison", run.place, hint)
    if setting and setting["states"]:
        states = re.findall(_STATE, setting["states"])
        if len(states) != len(names):
            cause = f"{typed} has {counted(len(names), 'slice')}, but {counted(len(states), 'state')} to take"
            raise SymbnError(cause, run.place, "Give one state for each slice. Both ends of a run are included.")
        variable = next(model.variables[at] for at, moment in model.moments.items() if moment.base == run.base)
        for word in map(meaning, dict.fromkeys(states)):
            if signed_state(variable, word) is None:
                find_state(variable, word, run.place)
        settings = [f" {setting['relation']} {state}" for state in states]
    return f"({', '.join(name + its for name, its in zip(names, settings, strict=True))})", end
