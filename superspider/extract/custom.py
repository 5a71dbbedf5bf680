"""The user's own extractors and searches."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from superspider.extract.dom import codec_of, collapse, parse
from superspider.inputs.config.custom import Extractor, Search
from superspider.inputs.config.patterns import PAGE_SECONDS, compile_pattern
from superspider.model.facts.text import unpack

_MAX_VALUES = 100
_MAX_LENGTH = 10_000


@dataclass(frozen=True)
class CustomJob:
    body: bytes
    content_type: str | None
    text: bytes | None
    extractors: tuple[Extractor, ...]
    searches: tuple[Search, ...]


class CustomValue(NamedTuple):
    name: str
    value: list[str] | int | None
    error: str | None = None


def run_custom(job: CustomJob) -> list[CustomValue]:
    document = parse(job.body, job.content_type)
    source = job.body.decode(codec_of(document.encoding or "utf-8"), "replace")
    selector = None
    if any(extractor.kind != "regex" for extractor in job.extractors):
        from parsel import Selector

        # From the browser's tree, so that a path copied from its developer tools fits.
        selector = Selector(document.html, type="html")
    values = []
    wanted: list[Extractor | Search] = [*job.extractors, *job.searches]
    for each in wanted:
        try:
            if isinstance(each, Search):
                values.append(_search(each, source, job.text))
            else:
                found = _extract(each, source, selector)[:_MAX_VALUES]
                values.append(
                    CustomValue(each.name, [text[:_MAX_LENGTH] for text in found if text])
                )
        except TimeoutError:
            values.append(CustomValue(each.name, None, f"it took over {PAGE_SECONDS:g} s"))
        except Exception as error:  # noqa: BLE001
            values.append(CustomValue(each.name, None, f"it failed: {error}"))
    return values


def _search(search: Search, source: str, text: bytes | None) -> CustomValue:
    if search.scope == "text" and text is None:
        return CustomValue(search.name, None, "the main text was not measured")
    subject = unpack(text) if search.scope == "text" and text else source
    matches = compile_pattern(search.pattern).finditer(subject, timeout=PAGE_SECONDS)
    return CustomValue(search.name, sum(1 for _ in matches))


def _extract(extractor: Extractor, source: str, selector: Any) -> list[str]:
    expression, wanted = extractor.expression, extractor.extract
    if extractor.kind == "regex":
        pattern = compile_pattern(expression)
        matches = pattern.finditer(source, timeout=PAGE_SECONDS)
        return [match[min(pattern.groups, 1)] or "" for match in islice(matches, _MAX_VALUES)]
    nodes = selector.css(expression) if extractor.kind == "css" else selector.xpath(expression)
    values = []
    for node in nodes[:_MAX_VALUES]:
        if not hasattr(node.root, "tag"):  # The expression chose text, an attribute or a number.
            values.append(collapse(node.get()))
        elif wanted == "text":
            values.append(collapse(node.xpath("string()").get()))
        else:
            values.append(
                node.get() if wanted == "html" else node.attrib.get(wanted.lstrip("@"), "")
            )
    return values
