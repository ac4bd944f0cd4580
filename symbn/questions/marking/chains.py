"""Plain lines of working, cut into chains of formulas. Prose falls away; no formula is parsed here."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple

from symbn import limits
from symbn.algebra.clock import check_time
from symbn.language.latex import without_latex
from symbn.language.tokens import QUOTED, meaning
from symbn.model.model import Model
from symbn.model.vocabulary import spellings
from symbn.questions.marking.lines import Rewrites, own_letters, plain_lines, rewritten, untypeset
from symbn.questions.marking.stances import Stance, answers_no, retracts, stance_of

_HEADING_LINES = 60
_CLAUSES: Rewrites = {
    r"\bevery entry\b": "*",
    r"; the rest of a changed row shared equally": " sharing equally",
    r"; (?:over|order|using) .*|;": "",
    r",? and ": ", ",
    # What has an interval or a distribution is a letter in the working.
    r"(?:,|^with) (?:P\([^()]*\)|\S+) ?(?:[∈~]|in(?= [\[⟨]))[^,]*(?:, ?[\d./]+[])⟩]?)*(?=,| in terms|$)": "",
}
"""From clauses as they are printed to clauses as they are asked."""

_RELATION = re.compile(r"(<=|>=|!=|(?<!-)>|<(?!-)|[=≈∝≠≤≥])")
_GROUP = re.compile(r"[(\[{⟨]([^][(){}⟨⟩]*)[])}⟩]")
_GAP = re.compile(r"[^-−– ]   +[^-−– ]")
_BIG_OPERATOR = r"(?:[Σ∑Π∏∫]_?|(?:sum|max|prod)_)[\w′']*"
_FACTOR = r"(?:[fτψφϕβδλμ]|mu|tau|psi|phi|beta|delta|lambda)(?:_\w+|[0-9₀-₉]+)"
_MATH = (
    r"(?:[Σ∑]|sum)_(?P<index>\w+) (?P=index)²?(?!\w)",  # the start of a mean, Σ_x x P(x)
    _BIG_OPERATOR,
    _FACTOR,
    r"(?:θ|theta)_\w*|(?:α|alpha)[′']*|Z\b[′']*|[\\∂]\w+",  # an entry, a normaliser, a command or a derivative
    r"(?:\d*\.)?\d+(?:[eE][-+−]?\d+)?(?:\.\.\.|…)?",  # a number
    r"Pr? ?□|\w+[□(\[]",  # a call
    r"[][(){}⟨⟩□%⁰¹²³⁴-⁹]+|(?<=\d),(?=\d)",  # brackets, powers, and the comma of 10,000
    r"[-−–](?! *[a-z]{2,} +[a-z]{2})",  # a minus, but no dash before prose
)
_ATOM = re.compile(
    rf"(?P<math>{'|'.join(_MATH)})|(?P<sign>{_RELATION.pattern}|[+*×·⋅/÷^])|(?P<word>[\w′'’]+(?:-[a-z]{{2,}})*)|\S"
)
_FORMULA = re.compile(rf"\b(?:Pr?|p|ℙ|{_FACTOR}) ?[(\[]|[Σ∑∫]|sum_|\\frac")
_ARITHMETIC = re.compile(r"(?<![\d.])0?\.\d|\d ?%|\d ?[*×/] ?\d")
_NAMES = r"(?:\{[^{}]*\}|[\w\[\]]+(?:, ?[\w\[\]]+(?=,|\s*(?:[|⊥.;:?)]|_\||$|holds|is |without)))*)"
_APART = re.compile(rf"(?<![\w\]]){_NAMES} *(?:not )?(?:_\|\|?_|[⊥⫫](?: ?⊥)?\u0338?) *{_NAMES}(?: *\| *{_NAMES})?")

# A row of a table: labels such as ¬b, j¹ or G = g1, and then its number or its columns.
_STATE = rf"(?:{QUOTED}|[^\s:|=]+)"
_LABEL = re.compile(rf"[\s|]*(([-+−¬~]? ?(?:{QUOTED}|[^\W\d][\w^{{}}]*))(?: ?= ?{_STATE})?)[,:]?[\s|]+(?=[^\s=≈|])")
_COLUMNS = re.compile(r"[\s|]*[\d./]+(?:[\s|]+[\d./]+)+[\s|]*")
_COLUMN_GAP = re.compile(r"[\w□](?:  +| +\| +)[\w□]")
_COLUMN_TITLES = re.compile(r"^[^=≈∝]*P□+[ |]{2,}(?:α|\\?alpha)? *P□[^=≈∝]*$|Without it[ |]+Likelihood ratio")

# How a line that is wrapped may end, and how the next may start.
_ENDS_OPEN = re.compile(rf"(?:[+−×*·/=≈∝]|= (?:α|alpha)[′']*|[\d)] ?-|{_BIG_OPERATOR}(?:\{{[^{{}}]*\}})?)$")
_ENDS_IN_OPERAND = re.compile(r"(?:[\d)\]}⟩₀-₉]|(?:θ|theta)_\w+|[-−+×*=\d)] +(?:[a-z] +)*[a-z])$")
_STARTS_WITH_OPERATOR = re.compile(r"[+−×·/{]\s*[\d.(P\\]|[+−×·/] |[-*] (?!.*[=a-z]{3})")
_STARTS_WITH_OPERAND = re.compile(rf"[\d.(\[⟨θ]|theta_|(?:[ghm][\d_₀-₉]*|[A-Z]\w*)\(|{_FORMULA.pattern}|{_FACTOR}")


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
    stance: Stance = "claimed"
    retracts: bool = False
    """Whether the words before it end what was supposed."""
    in_columns: bool = False
    """Whether it is in a row with several values, which may have been run together."""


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
    names = {*model.letters, *model.values, *own_letters(text), *(["leak", "w_i"] if "causes" in text else [])}
    names |= {word for word in re.findall(r"\w+", without_latex(text)) if names & {*spellings(word.rstrip("²³"))}}
    open_chain: WrittenChain | None = None
    typed, above, is_table = text.split("\n"), "", False
    for line in _unwrapped(model, text):
        check_time()
        own = [(each.span(), WrittenChain([line.link("⊥", *each.span())])) for each in _APART.finditer(line.text)]
        masked = _masked(_APART.sub(lambda each: ";" * len(each[0]), line.text), names)
        is_table = bool(typed[line.numbers[0] - 1].strip() and (is_table or _COLUMN_TITLES.search(masked)))
        # A row of several numbers has columns, which are not read, and not several values of one cell.
        spans = [(0, len(masked))] if line.labels and _COLUMNS.fullmatch(masked) else _formulas(masked, names)
        is_factor = re.fullmatch(r"\s*[ghm](?:_\w+|[0-9₀-₉]+)?□+\s*", masked)
        for start, end in spans:
            cuts = list(_RELATION.finditer(masked, start, end))
            edges = [start, *(at for cut in cuts for at in cut.span()), end]
            first, *rest = map(line.link, ["", *(cut[0] for cut in cuts)], edges[::2], edges[1::2])
            if rest and not first.text and open_chain:
                open_chain.links.extend(rest)
            elif rest or is_factor or line.labels or _FORMULA.search(first.text) or _ARITHMETIC.search(first.text):
                in_prose = bool(re.search(r"[^\W\d]", masked[:start] + masked[end:]))
                own.append(((start, end), WrittenChain([first, *rest], line.labels, in_prose)))
                if rest or not masked[end:].strip():
                    open_chain = own[-1][1]
            elif masked.strip() == masked[start:end] and "□" in masked:
                open_chain = None  # A left side of another kind, such as E[X], has the lines below it.
        in_columns = is_table or bool(line.labels and _COLUMN_GAP.search(masked))
        own.sort(key=lambda pair: pair[0])
        for (start, end), chain in own:
            before = line.text[:start] if line.text[:start].strip() else f"{above} "
            stance = stance_of(before, line.text[end:])
            if start > own[0][0][0] and re.search(r"[\d)](?:,|,? and) $", before):
                stance = found[-1].stance  # A list shares its opening words.
            found.append(chain._replace(stance=stance, retracts=retracts(before), in_columns=in_columns))
        above = line.text.strip() or above
    if found and not found[0].in_prose and re.match("[⊥<>≤≥]", found[0].links[-1].relation) and answers_no(text):
        found[0] = found[0]._replace(stance="asked")
    return found


def named_events(model: Model, text: str) -> Iterator[tuple[str, str]]:
    """The names that a text gives to events, as in `Let C = J or M` and `g1 means j ∨ m`, with those events.

    Likelihood evidence, such as `J ~ (0.8, 0.2)`, has by now become a name in quotes.
    """
    for _, line in plain_lines(model, "\n".join(re.findall(r"(?m)^.*(?:\b(?:[Ll]et|means)\b|~ ?\(|\\sim).*", text))):
        for report in re.finditer(r'"(\S+ ~ \([\d./; ]+\))"', line):
            yield report[1], report[1].replace(";", ",")
        if found := re.search(r"(?:\b[Ll]et +(\w+) *=|\+?(\w+?)(?:¹|\^1| = T)? +means) ([^.;]+)", line):
            yield found[1] or untypeset(found[2][0].upper() + found[2][1:]), found[3]


def heading_clauses(model: Model, text: str, found: Sequence[WrittenChain]) -> ChainLink | None:
    """`with …` or `in terms of …`, if it stands as symbn prints it: below a title, and before any equation."""
    lines = dropwhile(lambda each: not re.search(r"\w", each[1]), islice(plain_lines(model, text), _HEADING_LINES))
    lines = dropwhile(lambda each: not re.match(r" *(?:with|in terms of) ", each[1]), islice(lines, 1, None))
    paragraph = list(takewhile(lambda each: each[1].strip(), lines))
    clauses = " ".join(line.strip() for _, line in paragraph)
    if not clauses or "." in re.sub(r"\.\d", "", clauses):
        return None
    claims = (link for chain in found if chain.stance == "claimed" for link in chain.links)
    if any(link.relation in ("=", "≈", "∝") and link.lines.start < paragraph[0][0] for link in claims):
        return None
    return ChainLink(range(paragraph[0][0], paragraph[-1][0] + 1), "", rewritten(clauses, _CLAUSES))


def _unwrapped(model: Model, text: str) -> Iterator[_Line]:
    line = _Line("", (), [0], [0])
    for number, plain in plain_lines(model, text):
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
        has_prose = re.search(r"(?<![\w\\])[a-z]{3,} ", rest + " ")
        if (is_letter or re.match(r"[\d.({θ]|\\frac|theta_", rest)) and not has_prose:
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
    if _ENDS_OPEN.search(before[-100:]):
        return True
    if not _ENDS_IN_OPERAND.search(before[-100:]):
        return False
    relation, own = (_RELATION.search(_masked(each, set())) for each in (before, line))
    if _STARTS_WITH_OPERATOR.match(re.sub(r"theta_(?:\{[^{}]*\})?", "θ", words)):
        return deeper or not own or words[0] not in "-*" or (is_cell and not relation)  # - and * may be bullets.
    is_formula = _STARTS_WITH_OPERAND.match(words)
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
