"""A document or a picture in each format. Each renderer is imported when it is first used."""

from symbn.document.blocks import Document, Inline


def text(document: Document, width: int = 80, ascii: bool = False) -> str:
    """Lines no wider than the width, code apart, with no newline after the last."""
    from symbn.document.text import Terminal

    return "\n".join(line.rstrip(" ") for line in Terminal(ascii).blocks(document.blocks, width))


def line(content: Inline, ascii: bool = False) -> str:
    """A sentence or a formula as one line of text, for a label or a message."""
    from symbn.document.text import Terminal

    return Terminal(ascii).line(content)
