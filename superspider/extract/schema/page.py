"""A page's structured data, and what both passes make of it."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from superspider.extract.dom import MAX_ITEMS, Page
from superspider.extract.schema import dates, vocabulary
from superspider.extract.schema.items import Item, Items, blocks_of
from superspider.extract.schema.rich_results import RichResults
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import Link


def read(page: Page) -> tuple[StructuredData, list[Link]]:
    blocks = blocks_of(page)
    items = Items(blocks)
    faults = [*items.problems, *(p for item in items.all for p in vocabulary.check(item))]
    fetched_at = page.response.fetched_at
    rich = RichResults(
        items, page.address, date.fromisoformat(fetched_at[:10]) if fetched_at else None
    )
    faults, shortfalls = list(dict.fromkeys(faults)), list(dict.fromkeys(rich.problems))
    doubts = dict.fromkeys(
        p for item in items.all if item.in_schema_org for p in dates.doubtful(item)
    )
    kinds = Counter(problem.kind for problem in shortfalls)
    fact = StructuredData(
        structured_data_types=tuple(
            sorted({t for i in items.all if i.parent is None for t in i.types})
        ),
        structured_data_formats=tuple(sorted({block.syntax for block in blocks})),
        structured_data_items=sum(bool(item.types) for item in items.all),
        schema_problems=sum(problem.kind != "superseded" for problem in faults),
        rich_result_features=tuple(sorted(rich.features)),
        rich_result_eligible=tuple(sorted(rich.eligible)),
        rich_result_errors=kinds["required"],
        rich_result_warnings=kinds["recommended"],
        blocks=tuple(blocks),
        problems=(*faults[:MAX_ITEMS], *shortfalls[:MAX_ITEMS]),
        doubtful_dates=tuple(doubts)[:MAX_ITEMS],
    )
    links = {
        address: (address, kind, "", "", "head", item.line or 0)
        for item in items.all
        for kind, written in _urls(item)
        if isinstance(written, str) and written.strip() and " " not in written.strip()
        if (address := page.follow(written))
    }
    return fact, list(links.values())[:MAX_ITEMS]


def _urls(item: Item) -> Iterator[tuple[str, object]]:
    names = (
        ("url", "contentUrl") if "ImageObject" in item.types else ("image", "logo", "thumbnailUrl")
    )
    yield from (
        ("schema_image", value) for name in names for value in item.properties.get(name, ())
    )
    if item.parent and "BreadcrumbList" in item.parent.types:
        for value in item.properties.get("item", ()):
            yield "breadcrumb", value.id if isinstance(value, Item) else value
