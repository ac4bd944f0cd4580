"""A page of working, cut into chains of formulas. Prose and LaTeX's layout fall away; no formula is parsed here."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple
from unicodedata import normalize

from symbn import limits
from symbn.algebra.clock import check_time
from symbn.language.latex import without_latex
from symbn.language.tokens import QUOTED, meaning
from symbn.model.model import Model
from symbn.model.vocabulary import spellings

_HEADING_LINES = 60
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LAYOUT = (
    (r"\\let\S*\\halign\S*\\cr$|^\}\$\$$|(?<=\$)\}$|\\parbox\[t\]\{[\d.]+em\}|\\strut\}", ""),
    (r"\\linebreak\[0\]|\\rule(?:\[[^]]*\])?\{[^{}]*\}\{[^{}]*\}", ""),
    (rf"\\(?:begin|end|setlength|renewcommand|usepackage|documentclass)(?:\[[^]]*\]|{_ARGUMENT})+", " "),
    (rf"\\(?:label|tag|ref|eqref|[vh]space|title|author|date|cite)\*?{_ARGUMENT}|\\item\b(?:\[[^]]*\])?", ""),
    (r"\{\\raggedright |\\par\}|`|[█-▏✓✔]", ""),
    (r"\\(?:noindent|par|newline|hline|[a-z]+rule|[a-z]+skip|nonumber|notag|boldmath)\b ?", ""),
    (r"\\(?:sub)*section\*?\{(.*?)\}?$", r" \1 "),
    (r"(?<![\w)])\*\*(?=\w)|\*\*(?![\w(-])(?<! \*\*)", ""),
    (r"\\(?:paragraph|textbf|emph|intertext)\{((?:[^{}]|\{[^{}]*\})*)\}", r" \1 "),
    (r"\\cr\b", r"\\\\"),
    (r"\\boxed(?=\{)|(?<!\\)(?:\\[][()]|\$)|\\ensuremath(?=\{(\\\w+)\})\{\\\w+\}", lambda found: found[1] or ""),
    (r"&emsp;|^\| | \|(?= +\{\} ?(?:=|\\approx))| \|(?: +\|)?$", "    "),
    (r"\\not\s*\\perp", "not ⊥"),
    (r"\\(?:Rightarrow|implies|therefore|iff)\b|=+>|⇒|∴|&&", " ; "),
    (r"\\q?quad\b|\t|(?<!\\)&(?![^()]*\))|(?<!\\)&(?=\s*\\)", "    "),
    (r"\\[lc]?dots\b", "…"),
    (r"\\infty\b|(?<=_)infinity\b", "∞"),
    (r"_[{(](\w+) ?(?:→|->|\\to\b|\\rightarrow\b) ?(\w+)[})]", r"_\1to\2"),
    (r"\\sim(?= ?(?:\\left)?\(\d)", "~"),
)
_STACKED = (
    (r"([=≈∝])([^=≈∝\n]+)\n +[-─]{3,} *\n +([^=≈∝\n]+)", r"\1(\2\n) /\n(\3)"),
    (r"(?m)^ ++([^=≈∝\n]+)\n(.*[=≈∝] *)[-─]{3,}(.*)\n +([^=≈∝\n]+)$", r"\n\2(\1) / (\4)\3\n"),
)
"""Fractions that are drawn over three lines."""
_CLAUSES = (
    (r"\bevery entry\b", "*"),
    (r"; the rest of a changed row shared equally", " sharing equally"),
    (r"; (?:order|using) .*|;", ""),
    (r",? and ", ", "),
)
"""From clauses as they are printed to clauses as they are asked."""
_SPELLINGS = (
    # A condition on letters claims nothing, and nor does the name of a set of variables.
    (r"\b[Uu]ndefined wh(?:ere|en) (?:[^.;()]|\([^()]*\)|\.(?=\d))*", "Undefined"),
    (r"\bC(?:_\d+|[₀-₉]+) = \{[^{}=]*\}", "Clique"),
    (r"\\binom\{(\d+)\}\{(\w+)\}|\b(\d+) ?(?:C|choose) ?(\d+|k)\b", r"C(\1\3, \2\4)"),
    (r"([\w\[\]]+) ?~ ?\((\d[\d./]*(?:, ?[\d./]+)+)\)", lambda found: f'"{found[1]} ~ ({found[2].replace(",", ";")})"'),
    (r"\{(\w+) ?\}(?=\^)|^ *\{\}(?=\d)", r"\1"),
    (r"(?<=\d)\s*[×*·x]\s*10(?:\^[{(]([-−]?\d+)[})]|\^([-−]?\d+))", lambda found: f"e{found[1] or found[2]}"),
    (r"(?<![\w,.])0,(?=\d+(?![\d.,]))", "0."),
    (r"<(\w+ = \w+(?:, \w+ = \w+)+)>", r"⟨\1⟩"),
    (r"<((?:[^<>=,()]|\([^()]*\))+(?:,(?:[^<>=,()]|\([^()]*\))+)+)>", r"⟨\1⟩"),
    (r"(?<![^\W\dα])(?<![\w)]\d)[(\[]([\d./ ]*[./][\d./ ]*(?:,[\d./ ]+)+)[])]", r"⟨\1⟩"),
    (r"\^\s*\{?c\b\}?|ᶜ", "'"),
    (r"(?<=[\d)]) +times +(?=[\d.(P])", " × "),
    (
        r"(?<=[\d)]) (?:is|equals|comes to)( about| roughly| approximately)? (?=\d*\.\d|\d+ ?[%/]|P\(|1 in \d)",
        lambda found: " ≈ " if found[1] else " = ",
    ),
    (r"(?<=[\d)]) over (?=[\d.(P])|(?<=[=≈] 1) in (?=\d)", " / "),
    (r"~=|=~|≅|≃|(?<=\s)~(?= ?\d*\.\d)", "≈"),
    (r"\bpropto\b", "∝"),
    (r":=|==|≡", "="),
    # Only a gap ends the first statement of P(a) = 0.3  P(b) = 0.4, and one before a last column of negative numbers.
    (r"([=≈≤≥<>] ?[\d./]+%?)  +(?=P\([^=≈≤≥]*[=≈≤≥]| [-−][\d./]+$)", r"\1; "),
)
_STATE = rf"(?:{QUOTED}|[^\s:|=]+)"
_LABEL = re.compile(rf"[\s|]*(([-+−¬~]? ?(?:{QUOTED}|[^\W\d][\w^{{}}]*))(?: ?= ?{_STATE})?)[,:]?[\s|]+(?=[^\s=≈|])")
_NUMBERING = re.compile(r"^(\s*)(\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)] |#+ |[•>] )|(?<=  )\(\d+(?:\.\d+)?\)\s*$")
_GROUP = re.compile(r"[(\[{⟨]([^][(){}⟨⟩]*)[])}⟩]")
_RELATION = re.compile(r"(<=|>=|!=|(?<!-)>|<(?!-)|[=≈∝≠≤≥])")
_BIG = r"(?:[Σ∑Π∏∫]_?|(?:sum|max|prod)_)[\w′']*"
_FACTOR = r"(?:[fτψφϕβδλμ]|mu|tau|psi|phi|beta|delta|lambda)(?:_\w+|[0-9₀-₉]+)"
_ATOM = re.compile(
    rf"(?P<math>{_BIG}|{_FACTOR}|(?:θ|theta)_\w*|(?:α|alpha)[′']*|Z\b[′']*|\\\w+|(?:\d*\.)?\d+(?:[eE][-+−]?\d+)?(?:\.\.\.|…)?"
    rf"|Pr? ?□|\w+[□(\[]|[][(){{}}⟨⟩□%⁰¹²³⁴-⁹]+|(?<=\d),(?=\d)|[-−–](?! *[a-z]{{2,}} +[a-z]{{2}}))"
    rf"|(?P<sign>{_RELATION.pattern}|[+*×·⋅/÷^])|(?P<word>[\w′'’]+(?:-[a-z]{{2,}})*)|\S"
)
_NAMES = r"(?:\{[^{}]*\}|[\w\[\]]+(?:, ?[\w\[\]]+(?=,|\s*(?:[|⊥.;)]|_\||$)))*)"
_APART = re.compile(rf"(?<![\w\]]){_NAMES} *(?:not )?(?:_\|\|?_|[⊥⫫](?: ?⊥)?\u0338?) *{_NAMES}(?: *\| *{_NAMES})?")
_GAP = re.compile(r"[^-−– ]   +[^-−– ]")
_FORMULA = re.compile(rf"\b(?:Pr?|p|ℙ|{_FACTOR}) ?[(\[]|[Σ∑∫]|sum_|\\frac")
_DECIMAL = re.compile(r"(?<![\d.])0?\.\d|\d ?%|\d ?[*×/] ?\d")


class ChainLink(NamedTuple):
    """A formula, with the relation before it and the lines that it stands on. A chain's first has no relation."""

    lines: range
    relation: str
    text: str


class WrittenChain(NamedTuple):
    """Formulas with relations between them. A row of a table has its states as `labels`.

    One link alone is a formula or a number that is only mentioned, or an independence, whose relation is ⊥.
    """

    links: list[ChainLink]
    labels: tuple[str, ...] = ()
    in_prose: bool = False


class _Line(NamedTuple):
    """Lines that were wrapped, joined again. `starts` are the offsets at which the lines `numbers` start."""

    text: str
    labels: tuple[str, ...]
    starts: list[int]
    numbers: list[int]

    def link(self, relation: str, start: int, end: int) -> ChainLink:
        text = self.text[start:end]
        ends = start + len(text) - len(text.lstrip()), start + len(text.rstrip()) - 1
        first, last = (self.numbers[max(0, bisect_right(self.starts, at) - 1)] for at in ends)
        return ChainLink(range(first, max(first, last) + 1), relation, text.strip())


def chains(model: Model, text: str) -> list[WrittenChain]:
    """All the mathematics of a text, in order.

    >>> [[link.text for link in chain.links] for chain in chains(net.model, "So P(a) = 0.2 × 0.5\\n= 0.1, roughly.")]
    [['P(a)', '0.2 × 0.5', '0.1']]
    """
    found: list[WrittenChain] = []
    names = {*model.letters, *model.values, *(["leak", "w_i"] if "causes" in text else [])}
    names |= {word for word in re.findall(r"\w+", without_latex(text)) if names & {*spellings(word.rstrip("²³"))}}
    open_chain: WrittenChain | None = None
    for line in _unwrapped(model, text):
        check_time()
        own = [(apart.start(), WrittenChain([line.link("⊥", *apart.span())])) for apart in _APART.finditer(line.text)]
        masked = _masked(_APART.sub(lambda apart: ";" * len(apart[0]), line.text), names)
        # A row of several numbers has columns, which are not read, and not several values of one cell.
        has_columns = line.labels and re.fullmatch(r"[\s|]*[\d./]+(?:[\s|]+[\d./]+)+[\s|]*", masked)
        for start, end in [(0, len(masked))] if has_columns else _formulas(masked, names):
            cuts = list(_RELATION.finditer(masked, start, end))
            edges = [start, *(at for cut in cuts for at in cut.span()), end]
            links = list(map(line.link, ["", *(cut[0] for cut in cuts)], edges[::2], edges[1::2]))
            in_prose = bool(re.search(r"[^\W\d]", masked[:start] + masked[end:]))
            is_call = re.fullmatch(r"\s*[ghm](?:_\w+|[0-9₀-₉]+)?□+\s*", masked)
            if cuts and not links[0].text and open_chain:
                open_chain.links.extend(links[1:])
            elif cuts or is_call or line.labels or _FORMULA.search(links[0].text) or _DECIMAL.search(links[0].text):
                own.append((start, WrittenChain(links, line.labels, in_prose)))
                if cuts or not masked[end:].strip():
                    open_chain = own[-1][1]
        found += [chain for _, chain in sorted(own, key=lambda pair: pair[0])]
    return found


def named_events(model: Model, text: str) -> Iterator[tuple[str, str]]:
    """The names that a text gives to events, as in `Let C = J or M` and `g1 means j ∨ m`, with those events.

    Likelihood evidence, such as `J ~ (0.8, 0.2)`, has by now become a name in quotes.
    """
    for _, line in _plain_lines(model, "\n".join(re.findall(r"(?m)^.*(?:\b(?:[Ll]et|means)\b|~ ?\(|\\sim).*", text))):
        for report in re.finditer(r'"(\S+ ~ \([\d./; ]+\))"', line):
            yield report[1], report[1].replace(";", ",")
        if found := re.search(r"(?:\b[Ll]et +(\w+) *=|\+?(\w+?)(?:¹|\^1| = T)? +means) ([^.;]+)", line):
            yield found[1] or _plain(found[2][0].upper() + found[2][1:]), found[3]


def heading_clauses(model: Model, text: str) -> ChainLink | None:
    """`with …` or `in terms of …`, if it stands as symbn prints it: below a first line that is only a question."""
    lines = dropwhile(lambda each: not re.search(r"P\(", each[1]), islice(_plain_lines(model, text), _HEADING_LINES))
    if not re.fullmatch(r"\W*P□+\W*", _masked(next(lines, (0, ""))[1], set())):
        return None
    lines = dropwhile(lambda each: not re.search(r"\w", each[1]), lines)
    paragraph = list(takewhile(lambda each: each[1].strip(), lines))
    clauses = " ".join(line.strip() for _, line in paragraph)
    if not clauses.startswith(("with ", "in terms of ")) or "." in re.sub(r"\.\d", "", clauses):
        return None
    for pattern, asked in _CLAUSES:
        clauses = re.sub(pattern, asked, clauses)
    return ChainLink(range(paragraph[0][0], paragraph[-1][0] + 1), "", clauses)


def _plain_lines(model: Model, text: str) -> Iterator[tuple[int, str]]:
    text = re.sub(
        r"(?m)^Undefined where (?:(?!P\().|\n(?=.)){1,400}?\.$", lambda found: "\n" * found[0].count("\n"), text
    )
    if re.search(r"\\[a-z]{2}", text):
        text = re.sub(r"(?<![\\\d])%.*", "", text)
    for pattern, flat in _STACKED:
        text = re.sub(pattern, flat, text)
    for number, typed in enumerate(text.split("\n"), 1):
        check_time()
        if not typed.strip():
            yield number, ""
            continue
        for pattern, plain in _LAYOUT:
            typed = re.sub(pattern, plain, typed)
        for piece in re.split(r"\\\\(?:\[\w+\])?", typed.rstrip().removesuffix("\\\\")):
            line = without_latex(piece + r"\!").rstrip()
            for pattern, spelling in _SPELLINGS:
                line = re.sub(pattern, spelling, line)
            line = re.sub(r"[^\W\d_]+(?:[₀-₉]+|_\d+)(?![\d(])", partial(_as_declared, model), line)
            if "x" not in model.letters:
                line = re.sub(r"(?<=[\d)]) ?x ?(?=[\d.(]|P\()", " × ", line)
            yield number, _NUMBERING.sub(lambda label: " " * len(label[0]), line)


def _plain(name: str) -> str:
    return normalize("NFKC", name).replace("_", "")


def _as_declared(model: Model, name: re.Match[str]) -> str:
    """D1 for D₁ or D_1, if that is how the network spells the variable."""
    words = model.words
    is_typeset = words.variable(name[0]) is None and words.variable(_plain(name[0])) is not None
    return _plain(name[0]) if is_typeset else name[0]


def _unwrapped(model: Model, text: str) -> Iterator[_Line]:
    line = _Line("", (), [0], [0])
    for number, plain in _plain_lines(model, text):
        labels, rest = _row(model, plain)
        if not labels and len(line.text) < limits.SCRIPT_LINE and _continues(line.text, plain):
            starts, numbers = [*line.starts, len(line.text) + 1], [*line.numbers, number]
            line = _Line(f"{line.text} {plain.strip()}", line.labels, starts, numbers)
        else:
            yield line
            line = _Line(re.sub(r"^(\s*)[-*+] ", r"\1; ", rest), labels, [0], [number])
    yield line


def _row(model: Model, line: str) -> tuple[tuple[str, ...], str]:
    """The states that start a row of a table, as in `b ¬e  0.94 × 0.9`, and the rest of the line."""
    words, labels, at = model.words, [], len(line) - len(line.lstrip().removeprefix("- "))
    while label := _LABEL.match(line, at):
        word = meaning(re.sub(r"^[-+−¬~] ?|[⁰¹]$|\^[01]$", "", label[2]))
        timed = re.sub(r"(?:_\d+|[₀-₉]+)$", "[1]", word)
        is_named = any(words.typeset(each) is not None for each in (word, timed))
        if not (is_named or words.owners_in_any_case(word)) or re.match("[-+−] ", label[2]):
            break
        labels.append(label[1].rstrip(","))
        at = label.end()
        rest = line[at:].rstrip(" |")
        is_letter = any(each in model.letters for each in spellings(re.split(r"\W", rest)[0]))
        if (is_letter or re.match(r"[\d.({θ]|\\frac|theta_", rest)) and not re.search(
            r"(?<![\w\\])[a-z]{3,} ", rest + " "
        ):
            return tuple(labels), " " * at + rest
    return (), line


def _continues(before: str, line: str) -> bool:
    """Whether a line carries on the formula that the line before it ends with."""
    if not before.strip() or not (words := line.strip()):
        return False
    deeper = len(line) - len(words) > len(before) - len(before.lstrip())
    # A row's states have become spaces, so its later lines are no deeper than its first.
    is_cell = before.startswith(" " * 5) and line.startswith(" " * 5)
    if _unclosed(before) > 0:
        return deeper or _unclosed(line) < 0 or (is_cell and not _RELATION.match(words))
    if re.search(rf"(?:[+−×*·/=≈∝]|[\d)] ?-|{_BIG}(?:\{{[^{{}}]*\}})?)$", before[-100:]):
        return True
    if not re.search(r"(?:[\d)\]}⟩₀-₉]|(?:θ|theta)_\w+|[-−+×*=\d)] +(?:[a-z] +)*[a-z])$", before[-100:]):
        return False
    relation, own = (_RELATION.search(_masked(each, set())) for each in (before, line))
    if re.match(r"[+−×·/{]\s*[\d.(P\\]|[+−×·/] |[-*] (?!.*[=a-z]{3})", words.replace("theta_", "θ")):
        return deeper or not own or words[0] not in "-*" or (is_cell and not relation)
    is_formula = re.match(rf"[\d.(\[⟨θ]|theta_|[ghm][\d_₀-₉]*\(|{_FORMULA.pattern}|{_FACTOR}", words)
    if own:
        return bool(is_formula and deeper and relation and len(line) - len(words) > relation.start())
    return bool(is_formula and (deeper or (not relation and re.match(r" *P\(.*\) P\(", before))))


def _unclosed(text: str) -> int:
    return sum(map(text.count, "([{⟨")) - sum(map(text.count, ")]}⟩"))


def _masked(text: str, names: set[str]) -> str:
    """The text with □ for each character in brackets or quotes. The brackets of an aside become semicolons."""

    def mask(group: re.Match[str]) -> str:
        words = {atom[0] for atom in _ATOM.finditer(group[1]) if atom.lastgroup == "word"} - names
        is_apart = group[0][0] == "(" and not group.string[group.start() - 1 : group.start()].strip()
        is_call = re.search(r"\b(?:Pr?|p) $", group.string[max(0, group.start() - 3) : group.start()])
        is_aside = any(len(word) > 1 for word in words) or group[1] in words or _RELATION.search(group[1])
        return f";{group[1]};" if is_apart and is_aside and not is_call else "□" * len(group[0])

    text = re.sub(r'"[^"]*"', lambda quoted: "w" * len(quoted[0]), text)
    for _ in range(limits.NESTING + 1):
        text, count = _GROUP.subn(mask, text)
        if not count:
            break
    return text


def _formulas(masked: str, names: set[str]) -> Iterator[tuple[int, int]]:
    """The spans of mathematics. A word is prose unless it is a known letter, or stands beside a sign."""
    atoms = list(_ATOM.finditer(masked))
    kinds = ["", *(atom.lastgroup for atom in atoms), ""]
    span: tuple[int, int] | None = None
    depth = last = 0
    for atom, before, after in zip(atoms, kinds, kinds[2:], strict=False):
        is_word = atom.lastgroup == "word"
        starts_anew = is_word and after == "sign" and before != "sign" and not depth and atom[0] not in names
        is_math = atom.lastgroup in ("math", "sign") or (is_word and (atom[0] in names or "sign" in (before, after)))
        # A wide gap parts two numbers, or two operands that each have a relation.
        gap = before == atom.lastgroup == "math" and _GAP.match(masked, last)
        is_stated = gap and span and _RELATION.search(masked, *span) and _RELATION.search(masked, atom.start())
        is_gap = is_stated or (gap and gap[0].replace(" ", "").isdigit())
        last = atom.end() - 1
        if span and not depth and (starts_anew or is_gap or not is_math):
            yield span
            span = None
        if is_math or depth:
            span = (span[0] if span else atom.start(), atom.end())
            depth = max(0, depth + _unclosed(atom[0]))
    if span:
        yield span
