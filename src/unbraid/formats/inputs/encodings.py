"""Which encoding some bytes are in."""

import codecs

SAMPLE_BYTES = 2**23
"""How much of a file is judged."""
LEGACY = "cp1252"
# With other code pages among the candidates, short Windows-1252 files are taken for them.
_CANDIDATES = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    LEGACY,
)
_ASCII = bytes(range(128))


def telling_part(data: bytes) -> bytes:
    """A typical line among those beyond ASCII, since chardet rules UTF-8 out for a single stray byte."""
    if data.startswith(codecs.BOM_UTF8) or b"\0" in data[:4096]:  # Wide text cannot be cut at a byte.
        return data
    lines = [line for line in data.splitlines(keepends=True) if not line.isascii()]
    lines.sort(key=lambda line: len(line.translate(None, _ASCII)))
    # Stray bytes give a line few such bytes, and pasted mojibake gives it many.
    return lines[3 * len(lines) // 4] if lines else b""


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_CANDIDATES, max_bytes=SAMPLE_BYTES, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def decode(data: bytes, encoding: str | None = None) -> str:
    """One line or one file name, judged alone."""
    return data.decode(encoding or ("ascii" if data.isascii() else encoding_of(data)), errors="replace")
