"""Text that stays text in Markdown."""

import re

from superspider.results.export.writers import printable


def code_span(text: str) -> str:
    """Crawled text in Markdown, where it can neither link, format nor mention anyone."""
    text = printable(" ".join(text.split()))
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def escaped(text: str) -> str:
    """Our own words in Markdown."""
    return re.sub(r"([\\`*_<>\[\]|])", r"\\\1", text)


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return "\n".join([fence + language, *map(printable, text.split("\n")), fence])


def bold(text: str) -> str:
    return f"**{text}**"
