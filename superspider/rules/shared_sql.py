"""Pieces of SQL that rules on several tabs share."""

KINDS = {
    **{kind: f"response.kind = '{kind}'" for kind in ("html", "javascript", "css", "pdf", "media")},
    "images": "response.kind = 'image'",
    "fonts": "response.kind = 'font'",
}
INDEXABLE = "(SELECT url_id FROM indexing WHERE indexability = 'indexable')"


def _pointing(kinds: str) -> str:
    """From the few URLs that did not simply answer, to the pages that name them."""
    listed = ", ".join(f"'{kind}'" for kind in kinds.split())
    return f"""
        endings CROSS JOIN urls AS target ON target.id = endings.url_id
        CROSS JOIN links ON target_id = target.id AND links.kind IN ({listed})
        CROSS JOIN scope ON scope.url_id = source_id
    """


def faulty_targets(kinds: str, where: str) -> str:
    return f"""
        SELECT source_id, target.address AS target, answer, nullif(min(line), 0) AS line
        FROM {_pointing(kinds)} WHERE {where} GROUP BY source_id, target_id
    """


def unknown_targets(kinds: str, what: str, where: str = "1") -> str:
    return f"""
        SELECT source_id, '{what} was not fetched, or turned the crawler away'
        FROM {_pointing(kinds)}
        WHERE endings.state = 'unknown' AND {where}
    """


def unread(url_id: str, fact: str) -> str:
    """Whether the URL was not fetched, or has a gap in this fact."""
    return f"""(
        SELECT state <> 'done' OR profile_id IN (SELECT profile_id FROM gaps WHERE fact = '{fact}')
        FROM urls WHERE id = {url_id}
    )"""


PROBE_FAILED = "coalesce(status_code, 500) >= 500"
FAILED_OR_REFUSED = (
    "(coalesce(status_code, 500) >= 500 OR status_code IN (401, 403, 408, 429)"
    " OR bot_challenge NOT NULL)"
)
"""Of a URL's `response` and `delivery`: the answer shows nothing of the page."""


def probed(name: str, where: str, evidence: str = "probes.address AS probe") -> str:
    return (
        f"SELECT url_id, {evidence} FROM scope, probes WHERE name = '{name}' AND done"
        f" AND problem IS NULL AND {where}"
    )


def unprobed(name: str, failed: str = PROBE_FAILED) -> str:
    """`failed` says which answers show nothing about the site."""
    return f"""
        SELECT url_id, coalesce(problem, iif(
            done, 'the probe got ' || coalesce(status_code, 'no response'),
            'the probe was not made, as the crawl did not get that far'))
        FROM scope LEFT JOIN probes ON name = '{name}'
        WHERE problem NOT NULL OR done IS NOT 1 OR {failed}
    """


def if_probed(name: str) -> str:
    """For a probe that not every site calls for."""
    return f"""
        SELECT url_id FROM units WHERE EXISTS (SELECT 1 FROM probes WHERE name = '{name}')
        OR NOT EXISTS (SELECT 1 FROM probes)
    """
