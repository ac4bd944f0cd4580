"""A QTI 1.2 package as Canvas writes and reads one: a quiz with a group for each question, which picks one version."""

import io
from collections.abc import Sequence
from hashlib import sha256
from typing import assert_never
from xml.etree.ElementTree import Element
from zipfile import ZipFile, ZipInfo

from symbn.document.blocks import Block
from symbn.document.characters import visible
from symbn.formats.writers import child, xml_text
from symbn.shells.worksheets.quiz import Bank, QuizQuestion, decimal, page
from symbn.shells.worksheets.responses import Approximate, Essay, MultipleChoice, Truth

_RESPONSE = "response1"


def exported(bank: Bank) -> bytes:
    # Canvas replaces whatever it imported before under the same identifier, so different quizzes must not share one.
    ident = (
        "symbn" + sha256(repr([bank.title, [[q.stem for q in part] for part in bank.parts]]).encode()).hexdigest()[:24]
    )
    root, files = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"), dict[str, bytes]()
    quiz = child(child(root, "assessment", ident=ident, title=visible(bank.title)), "section", ident="root_section")
    for number, versions in enumerate(bank.parts, 1):
        group = child(quiz, "section", ident=f"{ident}_{number}", title=f"Q{number:02}")
        selection = child(group, "selection_ordering/selection")
        child(selection, "selection_number", "1")
        child(selection, "selection_extension/points_per_item", decimal(versions[0].marks))
        for version, question in enumerate(versions, 1):
            _item(
                child(group, "item", ident=f"{ident}_{number}_{version}", title=visible(question.name)), question, files
            )

    manifest = Element("manifest", identifier=f"{ident}_manifest", xmlns="http://www.imsglobal.org/xsd/imscp_v1p1")
    child(manifest, "organizations")
    resources = child(manifest, "resources")
    contents = {f"{ident}/{ident}.xml": xml_text(root).encode()}
    contents |= {f"images/{name}": data for name, data in files.items()}
    for at, path in enumerate(contents):
        kind, name = ("webcontent", f"{ident}_file{at}") if at else ("imsqti_xmlv1p2", ident)
        child(child(resources, "resource", identifier=name, type=kind, href=path), "file", href=path)
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, data in {"imsmanifest.xml": xml_text(manifest).encode(), **contents}.items():
            # No date, system or compression, so that the bytes are the same everywhere.
            entry = ZipInfo(path)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, data)
    return packed.getvalue()


def _item(item: Element, question: QuizQuestion, files: dict[str, bytes]) -> None:
    def material(parent: Element, blocks: Sequence[Block]) -> None:
        text, pictures = page(blocks, "images")
        child(parent, "material/mattext", text, texttype="text/html")
        files.update(pictures)

    metadata, presentation = child(item, "itemmetadata/qtimetadata"), child(item, "presentation")
    material(presentation, question.stem)
    processing = child(item, "resprocessing")
    child(processing, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    always = child(processing, "respcondition", **{"continue": "Yes"})
    child(always, "conditionvar/other")
    child(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
    scoring = child(processing, "respcondition", **{"continue": "No"})
    kind = _response(question, presentation, child(scoring, "conditionvar"))
    if not isinstance(question.response, Essay):
        child(scoring, "setvar", "100", action="Set", varname="SCORE")
    material(child(child(item, "itemfeedback", ident="general_fb"), "flow_mat"), question.feedback)
    for label, entry in ("question_type", f"{kind}_question"), ("points_possible", decimal(question.marks)):
        field = child(metadata, "qtimetadatafield")
        child(field, "fieldlabel", label)
        child(field, "fieldentry", entry)


def _response(question: QuizQuestion, presentation: Element, condition: Element) -> str:
    """Add the place for the response and the test of it. The result is Canvas's name for this kind of question."""
    match question.response:
        case Approximate(value, tolerance):
            blank = child(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
            child(child(blank, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
            either = child(condition, "or")
            child(either, "varequal", decimal(value), respident=_RESPONSE)
            both = child(either, "and")
            child(both, "vargte", decimal(value - tolerance), respident=_RESPONSE)
            child(both, "varlte", decimal(value + tolerance), respident=_RESPONSE)
            return "numerical"
        case Truth(value):
            _options(MultipleChoice((("True", value), ("False", not value)), several=False), presentation, condition)
            return "true_false"
        case MultipleChoice() as options:
            _options(options, presentation, condition)
            return "multiple_answers" if options.several else "multiple_choice"
        case Essay():
            blank = child(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
            child(blank, "render_fib/response_label", ident="answer1", rshuffle="No")
            child(condition, "other")
            return "essay"
    assert_never(question.response)


def _options(options: MultipleChoice, presentation: Element, condition: Element) -> None:
    cardinality = "Multiple" if options.several else "Single"
    choice = child(child(presentation, "response_lid", ident=_RESPONSE, rcardinality=cardinality), "render_choice")
    tests = child(condition, "and") if options.several else condition
    for number, (text, is_right) in enumerate(options.options, 1):
        child(
            child(choice, "response_label", ident=str(number)), "material/mattext", visible(text), texttype="text/plain"
        )
        if is_right or options.several:
            child(tests, "varequal" if is_right else "not/varequal", str(number), respident=_RESPONSE)
