"""Why a URL was not fetched."""

from enum import StrEnum


class Skip(StrEnum):
    text: str

    def __new__(cls, code: str, text: str = "") -> "Skip":
        member = str.__new__(cls, code)
        member._value_ = code
        member.text = text
        return member

    EXTERNAL = "external", "it is outside the site and --no-external is set"
    EXCLUDED = "excluded", "it matches --exclude"
    NOT_INCLUDED = "not_included", "it does not match --include"
    SLOW_PATTERN = "slow_pattern", "--include or --exclude took too long on it"
    IMAGES_OFF = "images_off", "images are not being checked"
    ROBOTS = "robots_blocked", "robots.txt forbids it"
    ROBOTS_US = "robots_blocked_for_us", "robots.txt forbids it to this crawler, not to Googlebot"
    ROBOTS_UNREACHABLE = "robots_unreachable", "robots.txt cannot be read, which forbids everything"
    PRIVATE = "private_address", "it leads to a private, loopback or link-local address"
    UNSAFE = "unsafe_with_login", "with a login it might log out, delete or add to a cart"
    ASKED_TO_WAIT = "asked_to_wait", "its host asked for a longer wait than we give other hosts"
    NOFOLLOW = "nofollow", "only nofollow links lead to it, and --skip-nofollow is set"
    VARIANT = "variant", "it is one of many variants whose sample could not be indexed"
    TRAP = "crawl_trap", "its URL pattern only repeats itself and was capped"
    MAX_URLS = "max_urls", "the crawl reached --max-urls"
    MAX_DEPTH = "max_depth", "it has no path within --max-depth"
    MAX_URLS_PER_DEPTH = "max_urls_per_depth", "its depth reached --max-urls-per-depth"
    MAX_FOLDER_DEPTH = "max_folder_depth", "it is past --max-folder-depth"
    MAX_QUERY_PARAMS = "max_query_params", "it is past --max-query-params"
    MAX_URL_LENGTH = "max_url_length", "it is past --max-url-length"
    MAX_REDIRECTS = "max_redirects", "it is past --max-redirects"
    LEFT_DOMAIN = "left_domain", "the start URL redirects here, to another domain"
    NOT_IN_FOLDER = (
        "not_in_folder",
        "the folder cannot answer it: it is outside --base-url, or proxied",
    )
    BY_MIDDLEWARE = "ignored_by_middleware", "a middleware of yours raised IgnoreRequest for it"
    FOUND_LATER = "found_later", "it was found after the crawl, when a page was fetched again"
    NOT_REACHED = "not_reached", "the crawl stopped before it"


NOT_IN_FOLDER_STATUS = 599
"""What our own server answers for a URL that the deployed site hands to another server."""
LIMITS = frozenset(skip for skip in Skip if skip is Skip.TRAP or skip.startswith("max_"))
