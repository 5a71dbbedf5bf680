"""The score. A part that was not measured leaves the weight, and earns neither zero nor full."""

from collections.abc import Callable

from superspider.workflows.site_report.model import PageReading, Score, SiteReport, SubScore
from superspider.workflows.site_report.pages import concealed

_PARTS = {
    "readable_without_js": ("Readable without JavaScript", 25),
    "robots_ai_bots": ("Open to AI bots", 20),
    "no_walls": ("No walls", 15),
    "sitemap": ("Sitemap", 10),
    "structured_data": ("Structured data", 10),
    "no_hidden_content": ("No hidden content", 10),
    "llms_txt": ("llms.txt", 5),
    "dead_links": ("No dead links", 5),
}
_ADVICE = {
    "readable_without_js": "Render the main text on the server, or at build time.",
    "robots_ai_bots": "If these bots should read the site, lift their rules in robots.txt.",
    "no_walls": "Put no login, consent screen, paywall or bot check before public pages.",
    "sitemap": "List every public page in a sitemap, and name it in robots.txt.",
    "structured_data": "Give each page schema.org markup, a title, description, lang and og:title.",
    "no_hidden_content": "Show the hidden text and links, or remove them.",
    "llms_txt": "Publish /llms.txt. One is suggested below.",
    "dead_links": "Fix or remove the dead links.",
}


def score(report: SiteReport) -> Score:
    read = [page for page in report.pages if page.static_words is not None]
    parts = [
        _readable(read),
        _bots(report),
        _walls([page for page in report.pages if page.wall or page in read]),
        _sitemap(report, read),
        _markup(read),
        _hidden(read),
        _llms(report),
        _links(report),
    ]
    weight = sum(part.measured_weight for part in parts)
    earned = sum(part.score or 0 for part in parts)
    return Score(round(100 * earned / weight) if weight else None, weight, parts)


def _part(
    key: str, share: float | None, evidence: str, page: str | None, weight: int | None = None
) -> SubScore:
    if share is None:
        return SubScore(key, *_PARTS[key], None, f"Not measured: {evidence}.", page)
    weight = weight or _PARTS[key][1]
    points = round(share * weight, 1)
    advice = _ADVICE[key] if points < weight else None
    return SubScore(key, *_PARTS[key], points, f"{evidence}.", page, advice, weight)


def _without(
    key: str, pages: list[PageReading], fault: Callable[[PageReading], str | None], what: str
) -> SubScore:
    faulty = [page for page in pages if fault(page)]
    evidence = f"Pages with {what}: {len(faulty)} of {len(pages)}"
    evidence += f" ({fault(faulty[0])})" if faulty else ""
    return _part(key, 1 - len(faulty) / len(pages), evidence, (faulty or pages)[0].url)


def _readable(read: list[PageReading]) -> SubScore:
    shares = {page.url: page.static_coverage for page in read if page.static_coverage is not None}
    if not shares:
        why = read[0].problem or "the browser showed no text"
        return _part("readable_without_js", None, why, read[0].url)
    share = sum(shares.values()) / len(shares)
    evidence = (
        f"The plain fetch has {share:.0%} of the browser's text; pages compared: {len(shares)}"
    )
    return _part("readable_without_js", share, evidence, min(shares, key=shares.__getitem__))


def _bots(report: SiteReport) -> SubScore:
    bots, where = report.robots.bots, at_root(report, "/robots.txt")
    if not bots:
        return _part("robots_ai_bots", None, "robots.txt could not be read", where)
    blocked = [bot.name for bot in bots if bot.access == "blocked"]
    evidence = f"Bots blocked: {len(blocked)} of {len(bots)}"
    evidence += f" ({', '.join(blocked)})" if blocked else ""
    return _part("robots_ai_bots", 1 - len(blocked) / len(bots), evidence, where)


def _walls(pages: list[PageReading]) -> SubScore:
    return _without("no_walls", pages, lambda page: page.wall, "a wall")


def _sitemap(report: SiteReport, read: list[PageReading]) -> SubScore:
    if not report.sitemap_found:
        if report.sitemap_found is None:
            return _part("sitemap", None, "a sitemap could not be read", None)
        return _part("sitemap", 0, "No sitemap was found", at_root(report, "/sitemap.xml"))
    where = next(attempt["url"] for attempt in report.sitemap_attempts if attempt["format"])
    wanted = [page for page in read if not page.noindex]
    if not wanted or any(page.in_sitemap is None for page in wanted):
        evidence = "A sitemap was found. Whether it lists the sample was not measured"
        return _part("sitemap", 1, evidence, where, weight=6)
    absent = [page.url for page in wanted if not page.in_sitemap]
    listed = len(wanted) - len(absent)
    evidence = f"A sitemap was found. Sampled pages in it: {listed} of {len(wanted)}"
    return _part("sitemap", 0.6 + 0.4 * listed / len(wanted), evidence, [*absent, where][0])


def _markup(read: list[PageReading]) -> SubScore:
    marked = sum(bool(page.structured_data) for page in read)
    basics = sum(4 - len(page.lacks or ()) for page in read)
    evidence = (
        f"Pages with markup: {marked} of {len(read)}."
        f" Titles, descriptions, lang and OpenGraph: {basics} of {4 * len(read)}"
    )
    worst = max(read, key=lambda page: (not page.structured_data, len(page.lacks or ())))
    return _part("structured_data", (6 * marked + basics) / len(read) / 10, evidence, worst.url)


def _hidden(read: list[PageReading]) -> SubScore:
    if seen := [page for page in read if page.rendered_words is not None]:
        return _without("no_hidden_content", seen, concealed, "hidden content")
    return _part("no_hidden_content", None, "it takes a browser to apply stylesheets", read[0].url)


def _llms(report: SiteReport) -> SubScore:
    llms, where = report.llms_txt, at_root(report, "/llms.txt")
    if llms.found is None:
        return _part("llms_txt", None, "the request for it was not made, or failed", where)
    evidence = (
        f"llms.txt was found. Its links: {llms.links}" if llms.found else "There is no llms.txt"
    )
    return _part("llms_txt", llms.found, evidence, where)


def _links(report: SiteReport) -> SubScore:
    links = report.links_checked
    if not links:
        return _part("dead_links", None, "there was no link to try", report.root)
    dead = [link for link in links if link["dead"]]
    evidence = f"Dead links: {len(dead)} of {len(links)} tried"
    return _part("dead_links", 1 - len(dead) / len(links), evidence, (dead or links)[0]["page"])


def at_root(report: SiteReport, path: str) -> str:
    return f"{report.root.partition('//')[0]}//{report.host}{path}"
