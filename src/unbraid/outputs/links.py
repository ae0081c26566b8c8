"""Links in Markdown and HTML, made of what an export holds."""

from urllib.parse import quote

from unbraid.text.escaping import for_markdown


def web_address(permalink: str | None) -> str | None:
    """An export could hold a `javascript:` address."""
    return permalink if (permalink or "").startswith(("https://", "http://")) else None


def markdown_link(text: str, permalink: str | None) -> str:
    address = web_address(permalink)
    return (
        f"[{for_markdown(text)}]({quote(address, safe=':/?#=&%@+,;~!')})" if address else for_markdown(text)
    )
