"""A digest for a terminal or a mail, and in Markdown."""

import textwrap
from collections.abc import Iterator

from unbraid.outputs.digest.outline import Entry, Figure, Outline
from unbraid.outputs.links import markdown_link
from unbraid.text.escaping import for_markdown, for_terminal_line


def as_text(outline: Outline) -> str:
    width = max(len(figure.value) for figure in outline.figures)
    figures = (f"  {each.value:>{width}} {each.label}{_before(each)}" for each in outline.figures)
    blocks = [f"{for_terminal_line(outline.title)}\n{outline.dates}".strip(), "\n".join(figures)]
    for section in outline.sections:
        gap = "\n" if section.name == "helpers" else "\n\n"
        entries = gap.join(
            "\n".join(_text_lines(each, section.name == "helpers")) for each in section.entries
        )
        blocks += [f"{section.heading}\n{'-' * len(section.heading)}", entries, _wrapped(section.note, 2)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_markdown(outline: Outline) -> str:
    figures = (f"- **{for_markdown(each.value)}** {each.label}{_before(each)}" for each in outline.figures)
    blocks = [f"# {for_markdown(outline.title)}", outline.dates, "\n".join(figures)]
    for section in outline.sections:
        blocks += [f"## {section.heading}", "\n".join(map(_markdown_item, section.entries)), section.note]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _before(figure: Figure) -> str:
    return f" (before: {figure.before})" if figure.before else ""


def _text_lines(entry: Entry, on_one_line: bool) -> Iterator[str]:
    title = f"{entry.title} [{entry.badge.lower()}]" if entry.badge else entry.title
    if on_one_line:
        yield _wrapped(f"{title}: {entry.facts}", 2)
        return
    yield _wrapped(title, 2)
    yield _wrapped(entry.facts, 4)
    for line in entry.lines:
        yield _wrapped(f"{line.label}: {line.text}" if line.label else line.text, 4, "| ")
    if entry.link:
        yield "    " + for_terminal_line(entry.link)


def _wrapped(text: str, indent: int, bar: str = "") -> str:
    margin = " " * indent + bar
    return textwrap.fill(
        for_terminal_line(text),
        100,
        initial_indent=margin,
        subsequent_indent=margin + " " * len(bar),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _markdown_item(entry: Entry) -> str:
    facts = " · ".join(filter(None, (entry.badge and f"*{entry.badge}*", for_markdown(entry.facts))))
    quotes = [
        "  > " + (f"{markdown_link(line.label, line.link)}: " if line.label else "") + for_markdown(line.text)
        for line in entry.lines
    ]
    return "\n".join(
        filter(None, [f"- **{markdown_link(entry.title, entry.link)}** · {facts}", "\n  >\n".join(quotes)])
    )
