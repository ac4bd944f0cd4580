"""LaTeX, Markdown, HTML and PDF, each checked by a reader of that format where there is one."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import typst
from hypothesis import given, settings
from markdown_it import MarkdownIt

from symbn.document import render, typeset
from symbn.document.blocks import Conclusion, Document, NumberedStep, Paragraph, Tabular, bullets, chain
from symbn.document.characters import running, visible
from symbn.document.graphics import pictures
from symbn.document.math import Name, Numeral, row
from symbn.errors import SymbnError
from tests.document.samples import (
    AWKWARD,
    DERIVATION,
    EVERYTHING,
    FORMULAS,
    LONG,
    NAMES,
    PICTURES,
    P,
    formulas,
    long_sum,
    naming,
    r,
)

COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def paragraph(*content):
    return Document((Paragraph(content),))


def tree(html):
    return ElementTree.fromstring(f"<root>{html}</root>")


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        (FORMULAS[0], r"\theta_{r \mid {+}s} \propto r^{1} - (1 - p)^{2}"),
        (FORMULAS[1], r"\frac{1 + \sqrt{5}}{2\,p} \neq \sqrt[3]{R} \cdot {-}1.2 \times {10}^{{-}400}"),
        (FORMULAS[3], r"\langle 0.2\%, 1{,}024, 1/3\rangle \to \lbrace R, S\rbrace"),
        (P(Name("a_b & 50%"), row("¬", r)), r"P(\text{a\_b \& 50\%} \mid \neg r)"),
        (Name("é--λ雨"), r"\text{\'{e}-{}-\ensuremath{\lambda}\texttt{\footnotesize[U+96E8]}\allowbreak{}}"),
    ],
)
def test_latex_spellings(formula, latex):
    assert f"\n${latex}$\n" in render.latex(paragraph(formula))


@given(NAMES)
def test_a_name_brings_no_syntax_into_latex(name):
    source = render.latex(paragraph(name, Name(name + "..")))
    assert source.isascii()
    bare = re.sub(r"\\ensuremath\{\^|\\[^a-zA-Z]|%\n", lambda found: "{" * found[0].endswith("{^"), source)
    assert not set(bare) & set("%&#_^")
    assert bare.count("{") == bare.count("}")
    assert r"\input" not in source


def compiled(source, folder):
    (folder / "answer.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "answer.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
    assert run.returncode == 0, run.stdout[-2000:]
    return (folder / "answer.log").read_text(errors="replace")


needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.mark.integration
@needs_tex
@pytest.mark.parametrize("standalone", [True, False])
def test_latex_compiles_and_stays_on_the_page(standalone, tmp_path):
    huge = (chain(P(r), Numeral("7" * 10_000)), Tabular(((r, long_sum(600), row("=", 1)),)))
    source = render.latex(Document(EVERYTHING.blocks + LONG.blocks + huge), standalone)
    if not standalone:
        source = rf"\documentclass{{article}}\usepackage{{amsmath,booktabs}}\begin{{document}}{source}\end{{document}}"
    assert "Overfull" not in compiled(source, tmp_path)


@pytest.mark.integration
@needs_tex
def test_latex_compiles_with_any_name(tmp_path):
    codes = [*range(0x250), *range(0x370, 0x420), *range(0x1E00, 0x2300, 3), 0x96E8, 0xD800, 0x1F600]
    names = AWKWARD + ["".join(map(chr, codes[at : at + 24])) for at in range(0, len(codes), 24)]
    nested = Paragraph("deep")
    for _ in range(9):
        nested = NumberedStep("step", (nested,))
    letters = bullets(Name(chr(code)) for code in range(0x391, 0x3CA))
    blocks = (nested, letters, *(block for name in names for block in naming(name).blocks))
    assert "Missing character" not in compiled(render.latex(Document(blocks), standalone=True), tmp_path)


def test_markdown_of_a_step():
    assert render.markdown(Document(DERIVATION.blocks[1:2])).splitlines() == [
        "**1.** Write the joint by the chain rule.",
        "",
        "$$",
        r"\begin{aligned}",
        r"P(R \mid w) & = \alpha\thinspace P(R, w) \cr",
        r"& = \alpha\thinspace P(R)\thinspace \sum_{s} P(s \mid R)\thinspace P(w \mid s, R)",
        r"\end{aligned}",
        "$$",
    ]


@pytest.mark.parametrize("document", [EVERYTHING, LONG, naming("light_fog"), naming("x_1_")])
def test_markdown_leaves_its_mathematics_alone(document):
    """GitHub looks for mathematics in what Markdown has already read."""
    source = render.markdown(document)
    read = "".join(tree(COMMONMARK.render(source).replace("\u2003", " ")).itertext())
    math = re.compile(r"\$\$[^$]+\$\$|\$[^$]+\$")
    assert len(math.findall(source)) > 3
    assert list(map(squeezed, math.findall(read))) == list(map(squeezed, math.findall(source)))


@given(NAMES)
def test_a_name_stays_text_in_markdown(name):
    page = tree(COMMONMARK.render(render.markdown(naming(f"{name}%"))))
    cells = [cell for tag in ("th", "td", "li") for cell in page.iter(tag) if len(cell) or cell.text]
    shown = [squeezed("".join(element.itertext())) for element in (page[1], *cells, page[-1])]
    expected = {squeezed(running(name)) + "%", squeezed(visible(name)) + "%"}
    assert len(shown) == 10
    assert set(shown[:-1]) <= expected
    assert {element.tag for element in page.iter()} <= {
        *("root", "h2", "p", "strong", "span", "pre", "code", "ul", "li", "table", "thead", "tbody", "tr", "th", "td")
    }


def test_mathml():
    assert render.html(paragraph(P(Name("<b>"), r)), standalone=False).splitlines()[1] == (
        '<p><math><mrow><mi>P</mi><mrow><mo stretchy="false">(</mo><mrow>'
        '<mi mathvariant="normal">&lt;b&gt;</mi>'
        ' <mo stretchy="false" lspace="0.28em" rspace="0.28em">|</mo> <mi>r</mi></mrow>'
        '<mo stretchy="false">)</mo></mrow></mrow></math></p>'
    )


@given(NAMES)
def test_a_name_stays_text_in_html(name):
    page = tree(render.html(naming(name), standalone=False))
    assert "".join(page.find("div/p").itertext()) == running(name)
    assert visible(name) in "".join(page.find(".//li/p").itertext())
    plain = {element.tag for element in tree(render.html(naming("a" * 200), standalone=False)).iter()}
    assert {element.tag for element in page.iter()} <= plain | {"msub", "munder", "semantics", "annotation"}


def test_a_page_is_self_contained():
    page = render.html(Document(EVERYTHING.blocks + PICTURES.blocks))
    assert "<script" not in page
    assert "url(" not in page
    assert [source[:5] for source in re.findall(r'(?:src|href)="(.*?)"', page)] == ["data:"] * 3


def test_the_stylesheet_keeps_to_its_own_classes():
    rules = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/|:is\(.*?\)", "", render.stylesheet()))
    assert all(selector.strip().startswith((".symbn", "@media")) for rule in rules for selector in rule.split(","))


def test_a_pdf_is_the_same_each_time():
    document = Document(EVERYTHING.blocks + LONG.blocks + PICTURES.blocks[:2])
    pdf = render.pdf(document)
    assert pdf.startswith(b"%PDF")
    assert b"CreationDate" not in pdf
    assert pdf == render.pdf(document)


@settings(max_examples=20)
@given(NAMES, formulas())
def test_a_name_stays_text_in_a_pdf(name, formula):
    source = typeset.source(Document((*naming(name).blocks, chain(r, formula), Paragraph(formula))))
    headings = typst.Compiler(source.encode(), ignore_system_fonts=True).query("heading", field="body")
    assert [[part["text"] for part in body["children"]] for body in json.loads(headings)] == [["Of ", running(name)]]


def test_a_missing_library_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda name: None)
    with pytest.raises(SymbnError, match=r'pip install "\.\[pdf\]"'):
        render.pdf(DERIVATION)
    with pytest.raises(SymbnError, match=r'pip install "\.\[plot\]"'):
        pictures.figure_bytes(PICTURES.blocks[1].picture, "png")
    assert render.html(PICTURES).count("matplotlib is not installed") == 3
    assert typeset.source(PICTURES).count("matplotlib is not installed") == 3


@pytest.mark.parametrize(("blocks", "stays"), [(2, True), (9, False)])
def test_only_a_short_last_step_stays_on_the_page_of_the_answer(blocks, stays):
    step = NumberedStep("Normalise.", (Paragraph("A line."),) * blocks)
    assert ("#lead[#step" in typeset.source(Document((step, Conclusion((Paragraph("Done."),)))))) == stays
