"""The robots meta tags and the X-Robots-Tag header, as Google reads them."""

import re
from collections.abc import Iterator

from superspider.extract.dom import MAX_ITEMS, Page, in_head
from superspider.model.facts.page import Directive, Directives

_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
# A date may hold spaces, and a comma after its weekday.
_RULE = re.compile(
    r"unavailable_after\s*:\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,)?[^,]*"
    r"|max-[a-z-]+\s*:\s*[^\s,;]*"
    r"|[^\s,;:]+(?:\s*:)?"
)


def read(page: Page) -> Directives:
    in_tags = [
        Directive(rule, (e.attr("name") or "").strip().lower(), e.source_line, in_head(e))
        for e in page.metas("robots", "googlebot")
        for rule in rules_for_google(e.attr("content") or "")
    ]
    in_headers = [
        Directive(rule, "header", None, True)
        for line in page.response.header_values("x-robots-tag")
        for rule in rules_for_google(line)
    ]
    rules = {directive.rule for directive in (*in_tags, *in_headers)}

    def value_of(name: str) -> str | None:
        return min((r.removeprefix(name) for r in rules if r.startswith(name)), default=None)

    return Directives(
        noindex=not rules.isdisjoint({"noindex", "none"}),
        nofollow=not rules.isdisjoint({"nofollow", "none"}),
        meta_robots=", ".join(directive.rule for directive in in_tags) or None,
        x_robots_tag=", ".join(directive.rule for directive in in_headers) or None,
        max_snippet=value_of("max-snippet:"),
        max_image_preview=value_of("max-image-preview:"),
        max_video_preview=value_of("max-video-preview:"),
        unavailable_after=value_of("unavailable_after:"),
        rules=(*in_headers, *in_tags)[:MAX_ITEMS],
    )


def rules_for_google(line: str) -> Iterator[str]:
    """A bot's name and a colon address the rules that follow to that bot alone."""
    binds_google = True
    for token in _RULE.findall(line.lower()):
        if token.startswith(_WITH_VALUE):
            name, _, value = token.partition(":")
            token = f"{name.strip()}:{value.strip()}"
        elif token.endswith(":"):
            binds_google = token[:-1].strip() in ("googlebot", "robots", "*")
            continue
        if binds_google:
            yield token
