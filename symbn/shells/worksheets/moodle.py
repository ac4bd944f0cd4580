"""Moodle XML, as question/format/xml/format.php reads it. Each question's versions are a category of their own."""

from base64 import b64encode
from collections.abc import Sequence
from fractions import Fraction
from html import escape
from typing import assert_never
from xml.etree.ElementTree import Element

from symbn.document.blocks import Block
from symbn.document.characters import visible
from symbn.formats.writers import child, xml_text
from symbn.shells.worksheets.quiz import Bank, QuizQuestion, decimal, page
from symbn.shells.worksheets.responses import Approximate, Essay, MultipleChoice, Truth


def exported(bank: Bank) -> bytes:
    quiz = Element("quiz")
    for number, versions in enumerate(bank.parts, 1):
        # In a category's name, a slash is written twice.
        path = ["$course$", "top", escape(visible(bank.title), False).replace("/", "//").strip("/ ") or "symbn"]
        path += [f"Q{number:02}"] if any(len(each) > 1 for each in bank.parts) else []
        child(child(quiz, "question", type="category"), "category/text", "/".join(path))
        for question in versions:
            _question(child(quiz, "question"), question)
    return xml_text(quiz).encode()


def _question(element: Element, question: QuizQuestion) -> None:
    child(element, "name/text", escape(visible(question.name), False))
    _text(element, "questiontext", question.stem)
    _text(element, "generalfeedback", question.feedback)
    child(element, "defaultgrade", f"{float(question.marks):.7f}")

    def answer(text: str, share: Fraction | bool) -> Element:
        added = child(element, "answer", fraction=f"{float(100 * share):.5f}".rstrip("0").rstrip("."), format="html")
        child(added, "text", text)
        return added

    match question.response:
        case Approximate(value, tolerance):
            element.set("type", "numerical")
            child(answer(decimal(value), True), "tolerance", decimal(tolerance))
        case Truth(value):
            element.set("type", "truefalse")
            answer("true", value)
            answer("false", not value)
        case MultipleChoice(options, several):
            element.set("type", "multichoice")
            child(element, "single", "false" if several else "true")
            child(element, "shuffleanswers", "false")
            right = sum(is_right for _, is_right in options)
            # Where several may be chosen, each wrong one cancels a right one, or ticking all would earn the mark.
            for text, is_right in options:
                answer(escape(visible(text)), Fraction(1 if is_right else -several, right))
        case Essay():
            element.set("type", "essay")
        case _:
            assert_never(question.response)


def _text(parent: Element, tag: str, blocks: Sequence[Block]) -> None:
    text, files = page(blocks, "@@PLUGINFILE@@")
    element = child(parent, tag, format="html")
    child(element, "text", text)
    for name, data in files.items():
        child(element, "file", b64encode(data).decode(), name=name, path="/", encoding="base64")
