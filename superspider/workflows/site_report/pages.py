"""The pages of the sample, as a machine meets them."""

from collections.abc import Iterator

from superspider.model.facts.survey import Exposure
from superspider.model.urls.sections import section_of
from superspider.results.query.crawl import Crawl
from superspider.results.query.rows import Row
from superspider.results.query.text_coverage import text_coverage
from superspider.results.query.urls import url_rows
from superspider.store import tables
from superspider.workflows.site_report.model import PageReading

_BASICS = {
    "title": "title",
    "description": "meta_description",
    "lang": "language",
    "OpenGraph": "og_title",
}
_CONCEALING = ("offscreen", "tiny", "same_colour")
_CONCEALED_WORDS = 20


def read_pages(crawl: Crawl) -> Iterator[PageReading]:
    """The root first. A redirect is no page: its target is."""
    file = crawl.file
    for (url_id,) in file.db.execute(
        "SELECT id FROM urls JOIN redirect ON url_id = id WHERE internal AND redirect_url IS NULL"
        " UNION SELECT url_id FROM response WHERE status_code IS NULL ORDER BY 1"
    ).fetchall():
        row = next(url_rows(file, "urls.id = :id", {"id": url_id}))
        if row["internal"] and (row["kind"] == "html" or row["status_code"] != 200):
            yield _reading(crawl, url_id, row)


def _reading(crawl: Crawl, url_id: int, row: Row) -> PageReading:
    page = PageReading(row["address"], section_of(row["address"]), row["status_code"])
    if row["bot_challenge"] or page.status in (401, 402, 403):
        page.wall = {401: "login", 402: "paywall"}.get(page.status or 0, "bot check")
    coverage, exposure = (
        text_coverage(crawl.file, url_id),
        tables.load(crawl.file.db, Exposure, url_id),
    )
    if page.status != 200 or coverage is None or exposure is None:
        answer = f"it answers {page.status}" if page.status else row["status"]
        page.problem = crawl.gaps(page.url).get("content", answer) if page.status == 200 else answer
        return page
    page.title, page.description, page.problem = row["title"], row["meta_description"], coverage.gap
    page.strategy, page.static_coverage = coverage.strategy, coverage.share
    page.static_words, page.rendered_words, page.union_words = (
        None if counted is None else counted.total()
        for counted in (coverage.static, coverage.rendered, coverage.union)
    )
    page.total_words, page.wall = exposure.total_words, exposure.wall
    page.hidden_words, page.hidden_links = dict(exposure.hidden_words), exposure.hidden_links
    page.hidden_hosts, page.offscreen_links = list(exposure.hidden_hosts), exposure.links_off_screen
    page.consent_words, page.in_sitemap = exposure.consent_words, row["in_sitemap"]
    page.noindex, page.structured_data = row["noindex"], row["structured_data_types"]
    page.lacks = [name for name, key in _BASICS.items() if not row[key]]
    return page


def concealed(page: PageReading) -> str | None:
    """Most pages hide a little with display: none, so that counts only in bulk."""
    hidden = page.hidden_words or {}
    if page.hidden_hosts:
        return f"hidden links lead to {', '.join(page.hidden_hosts[:5])}"
    if (count := sum(hidden.get(kind, 0) for kind in _CONCEALING)) >= _CONCEALED_WORDS:
        return f"{count:,} words are off the screen, tiny, or in the colour of their background"
    count = hidden.get("display_none", 0) + hidden.get("invisible", 0)
    if count >= 50 and 2 * count > (page.total_words or 0):
        return f"{count:,} of its {page.total_words:,} words are not shown"
    return None
