"""Facts about asking for a URL."""

from enum import StrEnum
from functools import cached_property

from superspider.model.facts.registry import column, fact
from superspider.model.urls.address import parameters_of, path_of

REDIRECT_CODES = frozenset({301, 302, 303, 307, 308})
NO_SUCH_HOST = "DNS does not know"


class Failure(StrEnum):
    DNS = "dns"
    CONNECTION = "connection"
    TLS = "tls"
    TIMEOUT = "timeout"
    PROTOCOL = "protocol"


class Cut(StrEnum):
    """Why we hold less than the whole body."""

    NOT_NEEDED = "only its status and size were needed"
    TOO_LARGE = "the body is over the size limit"
    TOO_SLOW = "the body was still arriving when the time ran out"
    BROKEN_OFF = "the server broke off before the end of the body"
    UNDECODABLE = "the body's compression is corrupt"


@fact(version=1, group="Address")
class Url:
    """Held in the table of URLs itself, so it has no table of its own."""

    address: str
    internal: bool

    @cached_property
    def path(self) -> str:
        return path_of(self.address)

    @cached_property
    def parameters(self) -> list[str]:
        return parameters_of(self.address)


@fact(version=1, group="Response", table="response")
class Fetch:
    """What came of asking for a URL: the response, or why there was none."""

    status_code: int | None = column("Status Code", "Of this URL itself, after retries.")
    status: str = column("Status", "The reason phrase, or why there was no response.")
    failure: Failure | None = column(
        "Failure", "With no response: dns, connection, tls, timeout or protocol.", default=None
    )
    attempts: int = column("Attempts", "Requests made for this URL.", default=1)
    first_status: str | None = column(
        "First Status", "What the first attempt gave, when there were several.", default=None
    )
    content_type: str | None = column("Content Type", "The header, as sent.", default=None)
    kind: str | None = column(
        "Kind",
        "html, javascript, css, image, pdf, font, media, xml, other or unknown.",
        default=None,
    )
    size_bytes: int | None = column(
        "Size (bytes)", "Of the whole body, decompressed. Null if unknown.", default=None
    )
    transfer_bytes: int | None = column(
        "Transferred (bytes)", "Of the whole body, as sent. Null if unknown.", default=None
    )
    content_encoding: str | None = column("Content Encoding", "The compression.", default=None)
    first_byte_ms: int | None = column(
        "First Byte (ms)", "Until the headers arrived, connecting included.", default=None
    )
    response_ms: int | None = column("Response Time (ms)", "Until reading ended.", default=None)
    http_version: str | None = column("HTTP Version", "Of the response.", default=None)
    ip_address: str | None = column("IP Address", "Of the server or proxy.", default=None)
    fetched_at: str | None = column("Fetched At", "In UTC, as ISO 8601.", default=None)
    tls_version: str | None = column("TLS Version", "Of the connection.", "Security", default=None)
    certificate_issuer: str | None = column(
        "Certificate Issuer", "Its name.", "Security", default=None
    )
    certificate_expires: str | None = column(
        "Certificate Expires", "In UTC.", "Security", default=None
    )
    certificate_starts: str | None = None
    read_bytes: int | None = None
    cut: Cut | None = None
    recovered: bool = False
    """A 5xx or a network failure was followed by an answer."""
    headers: tuple[tuple[str, str], ...] = ()
    """In order, with lower-case names. The values of cookies are left out."""

    @property
    def outcome(self) -> str:
        if self.status_code is None:
            return self.status
        return (
            f"{self.status_code}, broken off"
            if self.cut is Cut.BROKEN_OFF
            else str(self.status_code)
        )

    def header_values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key == name]

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name), None)


@fact(version=1, group="Response")
class Delivery:
    """Whether the response holds what was asked for."""

    bot_challenge: str | None = column(
        "Bot Challenge", "The firewall whose interstitial stood in for the page."
    )
    blank: bool = False
    signature: str | None = None
    """The media type that the first bytes prove, if they prove one."""


@fact(version=1, group="Redirects")
class Redirect:
    redirect_url: str | None = column("Redirect URL", "The next hop.", default=None)
    redirect_type: str | None = column(
        "Redirect Type", "http, meta_refresh, header_refresh or javascript.", default=None
    )
    location: str | None = None
    """The target as it was written."""
    delay: int | None = None
    line: int | None = None

    @property
    def is_stub(self) -> bool:
        """The response only sends the visitor on, so soon that it is no page to audit."""
        return self.redirect_url is not None and self.delay is not None and self.delay <= 10


@fact(version=1, group="Indexability")
class RobotsAccess:
    googlebot_allowed: bool = column("Googlebot Allowed", "Whether robots.txt lets it fetch this.")
    robots_line: str | None = column(
        "Robots Line",
        "The robots.txt line that decided: ours if the URL is closed only to us, else Googlebot's.",
    )
    robots_line_number: int | None = column("Robots Line Number", "Where that line is.")
    allowed_for_us: bool = True


class NotIndexable(StrEnum):
    NO_RESPONSE = "no_response"
    CLIENT_ERROR = "client_error"
    SERVER_ERROR = "server_error"
    REDIRECT = "redirect"
    ROBOTS_BLOCKED = "robots_blocked"
    META_REFRESH = "meta_refresh"
    NOINDEX = "noindex"
    CANONICALISED = "canonicalised"


@fact(version=1, group="Indexability")
class Indexing:
    indexability: str = column("Indexability", "indexable or non_indexable. Null if unknown.")
    indexability_reason: NotIndexable | None = column(
        "Indexability Reason", "The first that applies: " + ", ".join(NotIndexable) + "."
    )


def turned_away(
    status_code: int | None, bot_challenge: str | None, internal: bool, failure: str | None = None
) -> bool:
    """Whether an answer may be about the crawler rather than the URL, and so proves nothing.

    Other sites refuse crawlers with any status, or by stalling. Only 404, 410 and a dead host
    prove that their URL is gone.
    """
    refuses = (status_code or 0) >= 400 and status_code not in (404, 410)
    stalls = failure in (Failure.TIMEOUT, Failure.PROTOCOL)
    return bot_challenge is not None or status_code == 429 or (not internal and (refuses or stalls))
