"""A page of working as plain lines: without the layout of LaTeX or Markdown, and with one spelling for each sign."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeAlias
from unicodedata import normalize

from symbn.algebra.clock import check_time
from symbn.language.latex import without_latex
from symbn.language.tokens import QUOTED
from symbn.model.model import Model
from symbn.model.spelling import state_text

Rewrites: TypeAlias = Mapping[str, str | Callable[[re.Match[str]], str]]
"""Patterns, each with what replaces it, in the order in which they apply."""

_BRACED = r"(?:[^{}]|\{[^{}]*\})*"
_SIDE = r"[^=≈∝\n]+"
_ENTRY = r"(?:[^<>=,()\"]|\([^()]*\))+"
_NUMBERING = r"\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)] "
_GAP = "    "

_PAGE: Rewrites = {
    # A paragraph of conditions on letters claims nothing. Here, as below, every line keeps its number.
    r"(?m)^Undefined where (?:(?!P\().|\n(?=.)){1,400}?\.$": lambda found: "\n" * found[0].count("\n"),
    # A vector in < and > that is wrapped
    r"(?<=\s)<(?=\S)((?:[^<>=\n]+\n){1,60}[^<>=\n]+)(?<=\S)>(?!\S)": r"⟨\1⟩",
    # A fraction drawn over three lines, with the relation beside its numerator, or else beside its bar.
    rf"([=≈∝])({_SIDE})\n +[-─]{{3,}} *\n +({_SIDE})": r"\1(\2\n) /\n(\3)",
    rf"(?m)^ ++({_SIDE})\n(.*[=≈∝] *)[-─]{{3,}}(.*)\n +({_SIDE})$": r"\n\2(\1) / (\4)\3\n",
}
_LAYOUT: Rewrites = {
    # The frames of symbn's own LaTeX tables
    r"\\let\S*\\halign\S*\\cr$|^\}\$\$$|(?<=\$)\}$|\\parbox\[t\]\{[\d.]+em\}|\\strut\}": "",
    r"\\linebreak\[0\]|\\rule(?:\[[^]]*\])?\{[^{}]*\}\{[^{}]*\}": "",
    # Commands that go with their arguments
    rf"\\(?:begin|end|setlength|renewcommand|usepackage|documentclass)(?:\[[^]]*\]|\{{{_BRACED}\}})+": " ",
    rf"\\(?:label|tag|ref|eqref|[vh]space|title|author|date|cite)\*?\{{{_BRACED}\}}|\\item\b(?:\[[^]]*\])?": "",
    # Those that have none, and bars and ticks
    r"\{\\raggedright |\\par\}|</?strong>|`|[█-▏✓✔]": "",
    r"\\(?:noindent|par|newline|hline|[a-z]+rule|[a-z]+skip|nonumber|notag|boldmath)\b ?": "",
    # Headings and emphasis, which leave their text. A ** between two operands is a power.
    r"\\(?:sub)*section\*?\{(.*?)\}?$": r" \1 ",
    r"(?<![\w)])\*\*(?=\w)|\*\*(?![\w(-])(?<! \*\*)": "",
    rf"\\(?:paragraph|textbf|emph|intertext)\{{({_BRACED})\}}": r" \1 ",
    # \cr → \\
    r"\\cr\b": r"\\\\",
    # What opens or closes mathematics
    r"\\boxed(?=\{)|(?<!\\)(?:\\[][()]|\$)|\\ensuremath\{(\\\w+)\}": r"\1",
    # What parts two statements
    r"\\(?:Rightarrow|implies|therefore|iff)\b|=+>|⇒|∴|&&": " ; ",
    # What parts two columns, in Markdown and in LaTeX. Within brackets & is `and`.
    r"&emsp;|^\| | \|(?= +\{\} ?(?:=|\\approx))| \|(?: +\|)?$": _GAP,
    r"\\q?quad\b|\t|(?<!\\)&(?![^()]*\))|(?<!\\)&(?=\s*\\)": _GAP,
    # Signs that no question has
    r"\\not\s*\\perp": "not ⊥",
    r"\\[lc]?dots\b": "…",
    r"\\infty\b|(?<=_)infinity\b": "∞",
    # LaTeX's escapes within a state's name
    r"\\textless\{\}": "<",
    r"\\textgreater\{\}": ">",
    r"\{([][])\}": r"\1",
    # δ_{1→2} → δ_1to2
    r"_[{(](\w+) ?(?:→|->|\\to\b|\\rightarrow\b) ?(\w+)[})]": r"_\1to\2",
    # J \sim (0.8, 0.2) → J ~ (0.8, 0.2), where \sim would otherwise be `not`
    r"\\sim(?= ?(?:\\left)?\(\d)": "~",
}
_SPELLINGS: Rewrites = {
    # A condition on letters claims nothing, and nor does the name of a set of variables.
    r"\b[Uu]ndefined wh(?:ere|en) (?:[^.;()]|\([^()]*\)|\.(?=\d))*": "Undefined",
    r"\bC(?:_\d+|[₀-₉]+) = \{[^{}=]*\}": "Clique",
    # \binom{7}{2}, 7C2, 7 choose 2 → C(7, 2)
    r"\\binom\{(\d+)\}\{(\w+)\}|\b(\d+) ?(?:C|choose) ?(\d+|k)\b": r"C(\1\3, \2\4)",
    # J ~ (0.8, 0.2) → "J ~ (0.8; 0.2)", the name of a report
    r"([\w\[\]]+) ?~ ?\((\d[\d./]*(?:, ?[\d./]+)+)\)": lambda found: f'"{found[1]} ~ ({found[2].replace(",", ";")})"',
    # {p}^2 → p^2
    r"\{(\w+) ?\}(?=\^)|^ *\{\}(?=\d)": r"\1",
    # 2.8 × 10^-1 → 2.8e-1
    r"(?<=\d)\s*[×*·x]\s*10(?:\^[{(]([-−]?\d+)[})]|\^([-−]?\d+))": r"e\1\2",
    # 0,28 → 0.28
    r"(?<![\w,.])0,(?=\d+(?![\d.,]))": "0.",
    # <A = T, B = F>, <0.2, 0.8>, (0.2, 0.8), [0.2, 0.8] → ⟨…⟩
    r"<(\w+ = \w+(?:, \w+ = \w+)+)>": r"⟨\1⟩",
    rf"<({_ENTRY}(?:,{_ENTRY})+)>": r"⟨\1⟩",
    r"(?<![^\W\dα])(?<![\w)]\d)[(\[]([\d./ ]*[./][\d./ ]*(?:,[\d./ ]+)+)[])]": r"⟨\1⟩",
    # A^c → A'
    r"\^\s*\{?c\b\}?|ᶜ": "'",
    # Signs in words, between numbers: times, is, is about, over, 1 in 60
    r"(?<=[\d)]) +times +(?=[\d.(P])": " × ",
    r"(?<=[\d)]) (?:is|equals|comes to)( about| roughly| approximately)? (?=\d*\.\d|\d+ ?[%/]|P\(|1 in \d)": (
        lambda found: " ≈ " if found[1] else " = "
    ),
    r"(?<=[\d)]) over (?=[\d.(P])|(?<=[=≈] 1) in (?=\d)": " / ",
    # Other spellings of the relations
    r"~=|=~|≅|≃|(?<=\s)~(?= ?\d*\.\d)": "≈",
    r"\bpropto\b": "∝",
    r":=|==|≡": "=",
    # Only a gap ends the first statement of P(a) = 0.3  P(b) = 0.4, and one before a last column of negative numbers.
    r"([=≈≤≥<>] ?[\d./]+%?)  +(?=P\([^=≈≤≥]*[=≈≤≥]| [-−][\d./]+$)": r"\1; ",
    # 1., (a), a bullet, or an equation's number → as many spaces, since indentation shows what is wrapped
    rf"^\s*(?:{_NUMBERING}|#+ |[•>] )|(?<=  )\(\d+(?:\.\d+)?\)\s*$": lambda label: " " * len(label[0]),
}
_X_AS_TIMES: Rewrites = {r"(?<=[\d)]) ?x ?(?=[\d.(]|P\()": " × "}


def rewritten(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites.items():
        text = re.sub(pattern, replacement, text)
    return text


def plain_lines(model: Model, text: str) -> Iterator[tuple[int, str]]:
    r"""Each line with its number in the text. LaTeX's \\ makes several of one."""
    if re.search(r"\\[a-z]{2}", text):
        text = re.sub(r"(?<![\\\d])%.*", "", text)  # LaTeX's comments
    has_x = "x" in {*model.letters, *own_letters(text)}
    spellings = {**_names(model, text), **_SPELLINGS, **({} if has_x else _X_AS_TIMES)}
    for number, typed in enumerate(rewritten(text, _PAGE).split("\n"), 1):
        check_time()
        if not typed.strip():
            yield number, ""
            continue
        for piece in re.split(r"\\\\(?:\[\w+\])?", rewritten(typed, _LAYOUT).rstrip().removesuffix("\\\\")):
            # The thin space makes every line pass for LaTeX, as one with only braces would not.
            yield number, rewritten(without_latex(piece + r"\!").rstrip(), spellings)


def own_letters(text: str) -> set[str]:
    """Those that the script brings in, as in `Let x = P(b)`, `let P(b) = x` and `let x be the prior`."""
    found = re.findall(r"\b[Ll]et \W?(?:([b-z])\W* ?(?:=|be\b|denote)|P\([^()]*\) ?= ?([b-z])\b)", text)
    return {first or second for first, second in found}


def _names(model: Model, text: str) -> Rewrites:
    """From variables and states as the working prints them to how a question spells them."""
    words = model.words

    def as_declared(name: re.Match[str]) -> str:
        is_typeset = words.variable(name[0]) is None and words.variable(untypeset(name[0])) is not None
        return untypeset(name[0]) if is_typeset else name[0]

    def in_quotes(states: str, setting: re.Match[str]) -> str:
        return setting[1] + re.sub(f"{QUOTED}|(?P<bare>{states})", _quoted, setting[2])

    # D₁, D_1 → D1
    rewrites: dict[str, Callable[[re.Match[str]], str]] = {r"[^\W\d_]+(?:[₀-₉]+|_\d+)(?![\d(])": as_declared}
    # Age = <5 → Age = "<5", and so within Age ∈ {…}
    letters = _letters(text)
    for variable in model.variables:
        if _letters(variable.name) in letters and any(state_text(state) != state for state in variable.states):
            states = "|".join(map(re.escape, sorted(variable.states, key=len, reverse=True)))
            setting = rf"(?<!\w)((?i:{re.escape(variable.name)}) *[=≠∈] *)((?:{states})(?![\w.])|\{{[^{{}}]*\}})"
            rewrites[setting] = partial(in_quotes, states)
    return rewrites


def _letters(text: str) -> str:
    """What is left of a name however it is typeset."""
    return re.sub(r"[\W\d_]", "", normalize("NFKC", text)).lower()


def _quoted(state: re.Match[str]) -> str:
    return state_text(state[0]) if state["bare"] else state[0]


def untypeset(name: str) -> str:
    """D1, for D₁ or D_1."""
    return normalize("NFKC", name).replace("_", "")
