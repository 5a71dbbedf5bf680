"""Decide whether the settings let a URL be fetched."""

from collections import Counter
from typing import NamedTuple

from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import Config
from superspider.inputs.config.patterns import matches_any
from superspider.model.facts.page import IMAGE_KINDS, REDIRECT_KINDS, RESOURCE_KINDS, SENDS_METHOD
from superspider.model.facts.skip import Skip
from superspider.model.urls.actions import changes_state
from superspider.model.urls.address import parameters_of, path_of
from superspider.model.urls.shape import repeats_itself

GIVEN = "given"
"""The kind of a URL that the user named, or that the start URL redirects to."""
IN_SITEMAP = "sitemap"
_UNFOLLOWED = frozenset({"nofollow", "sponsored", "ugc"})
# These hold however the URL is reached. The others are looked at again for each new link.
FINAL = frozenset(
    {Skip.EXTERNAL, Skip.EXCLUDED, Skip.SLOW_PATTERN, Skip.MAX_URL_LENGTH, Skip.UNSAFE}
)


class Candidate(NamedTuple):
    id: int
    address: str
    internal: bool
    kind: str
    anchor: str = ""
    depth: int | None = None
    via: int | None = None
    hops: int = 0
    cookies: str | None = None
    rel: str = ""


class Admission:
    def __init__(self, config: Config, *, whole_site: bool, per_depth: Counter[int | None]) -> None:
        self._config = config
        self._whole_site = whole_site
        self._login = has_login(config)
        self._per_depth = per_depth

    def refusal(self, url: Candidate) -> Skip | None:
        try:
            return self._refusal(url)
        except TimeoutError:
            return Skip.SLOW_PATTERN

    def _refusal(self, url: Candidate) -> Skip | None:
        config, address = self._config, url.address
        if not url.internal and config.no_external:
            return Skip.EXTERNAL
        if len(address) > config.max_url_length:
            return Skip.MAX_URL_LENGTH
        if config.exclude and matches_any(config.exclude, address):
            return Skip.EXCLUDED
        if url.hops > config.max_redirects:
            return Skip.MAX_REDIRECTS
        if url.kind == GIVEN and self._whole_site:
            return None
        acts = self._login and url.internal and url.kind != GIVEN
        if acts and (SENDS_METHOD in url.rel or changes_state(address, url.anchor)):
            return Skip.UNSAFE
        if config.skip_nofollow and not _UNFOLLOWED.isdisjoint(url.rel.split()):
            return Skip.NOFOLLOW
        if url.kind in IMAGE_KINDS:
            return None if config.crawl_images else Skip.IMAGES_OFF
        if url.kind in RESOURCE_KINDS and url.kind != "frame":
            return None
        limit = config.max_depth if self._whole_site else None
        beyond = limit is not None and (url.depth is None or url.depth > limit)
        if beyond and url.kind not in REDIRECT_KINDS:
            return Skip.MAX_DEPTH
        return self._page_refusal(url) if url.internal else None

    def admitted(self, url: Candidate) -> None:
        if url.internal and url.kind not in RESOURCE_KINDS and not url.hops:
            self._per_depth[url.depth] += 1

    def _page_refusal(self, url: Candidate) -> Skip | None:
        config, address = self._config, url.address
        if config.include and not matches_any(config.include, address):
            return Skip.NOT_INCLUDED
        if _over(path_of(address).count("/") - 1, config.max_folder_depth):
            return Skip.MAX_FOLDER_DEPTH
        if _over(len(parameters_of(address)), config.max_query_params):
            return Skip.MAX_QUERY_PARAMS
        if not url.hops and _over(self._per_depth[url.depth] + 1, config.max_urls_per_depth):
            return Skip.MAX_URLS_PER_DEPTH
        chosen = url.kind in (GIVEN, IN_SITEMAP)
        if not chosen and config.max_urls_per_pattern and repeats_itself(address):
            return Skip.TRAP
        return None


def _over(value: int, limit: int | None) -> bool:
    return limit is not None and value > limit
