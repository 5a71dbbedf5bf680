"""What is said after logs were imported."""

from collections.abc import Iterator

from superspider.results.query.rows import Row

_HEADINGS = ("Hits", "Verified", "Impostors", "URLs", "3xx", "4xx", "5xx")
_KEYS = ("hits", "verified", "impostors", "urls", "redirects", "client_errors", "server_errors")


def summary_lines(logs: Row) -> Iterator[tuple[str, str]]:
    days = f"{logs['days']:,} day{'s' * (logs['days'] != 1)}"
    yield (
        f"The logs cover {days}, from {logs['first_day']} to {logs['last_day']}, in UTC",
        "heading",
    )
    if not logs["bots"]:
        yield "  None of the bots that we look for came.", "plain"
        return
    yield f"  {'':<22}{''.join(f'{heading:>11}' for heading in _HEADINGS)}", "plain"
    for bot in logs["bots"]:
        yield f"  {bot['bot']:<22}{''.join(f'{bot[key]:>11,}' for key in _KEYS)}", "plain"
    if not any(bot["verified"] or bot["impostors"] for bot in logs["bots"]):
        yield "  These hits are claimed: anyone can call itself a bot. See --verify-bots.", "plain"
    if pages := logs["indexable_pages"]:
        spent = [(each["hits"], each["is_wasted"]) for each in logs["googlebot_spent"]]
        yield "", "plain"
        fetched = logs["fetched_by_googlebot"]
        yield f"Googlebot fetched {fetched:,} of {pages:,} indexable pages.", "plain"
        if spent:
            share = sum(hits for hits, is_wasted in spent if is_wasted) / sum(h for h, _ in spent)
            kinds = "variants, redirects, errors and non-indexable pages"
            yield f"It spent {share:.0%} of its requests on {kinds}.", "plain"
