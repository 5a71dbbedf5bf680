"""Text that stays text in Jira's wiki markup, which is what its CSV import reads."""

import re

from superspider.results.export.writers import printable

_SPECIAL = re.compile(r"[\\{}\[\]*_^~+|!?&<#@-]|(?<=[:;])[()PD]|\((?=[^()]{1,7}\))|:(?=//)")


def escaped(text: str) -> str:
    """It can neither link, format nor mention anyone. A backslash cannot escape every mark."""
    return _SPECIAL.sub(_as_text, printable(" ".join(text.split())))


def _as_text(mark: re.Match[str]) -> str:
    character, before = mark[0], mark.string[mark.start() - 1 : mark.start()]
    is_in_a_word = before.isalnum() and mark.string[mark.end() : mark.end() + 1].isalnum()
    return character if is_in_a_word and character in "-_?" else f"&#{ord(character)};"


def code_span(text: str) -> str:
    return "{{" + escaped(text) + "}}"


def code_block(text: str, _language: str = "") -> str:
    """Nothing is markup inside it but its own end, which a word joiner breaks."""
    lines = "\n".join(map(printable, text.split("\n")))
    return "{noformat}\n" + re.sub("(?i){(?=noformat)", "{\u2060", lines) + "\n{noformat}"


def bold(text: str) -> str:
    return f"*{text}*"
