"""The text of a Word document, which is how Teams and Meet offer their transcripts."""

from collections.abc import Iterator
from xml.etree.ElementTree import ParseError, iterparse

from unbraid.formats.inputs.source import Source

BODY = "word/document.xml"
_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "p": "\n"}


def text_of(body: Source) -> Iterator[bytes]:
    """One line a paragraph, in UTF-8."""
    with body.open() as stream:
        try:
            for _, element in iterparse(stream):
                tag = element.tag.removeprefix(_NAMESPACE)
                yield ((element.text or "") if tag == "t" else _BREAKS.get(tag, "")).encode()
                element.clear()
        except ParseError as error:
            raise body.error(f"the document is damaged ({error}). Save it again, or as plain text.") from None
