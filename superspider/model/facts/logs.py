"""What a site's server logs say of a URL."""

from enum import IntEnum, StrEnum

from superspider.model.facts.registry import Stage, column, fact


class Standing(IntEnum):
    """Whether a hit really came from the bot that it names."""

    CLAIMED = 0
    VERIFIED = 1
    IMPOSTOR = 2


class Use(StrEnum):
    """What a request was spent on."""

    INDEXABLE = "indexable"
    RESOURCE = "resource"
    NOT_CRAWLED = "not_crawled"
    NON_INDEXABLE = "non_indexable"
    VARIANT = "variant"
    REDIRECT = "redirect"
    ERROR = "error"


USE_LABELS = {
    Use.INDEXABLE: "Indexable pages",
    Use.RESOURCE: "Other files",
    Use.NOT_CRAWLED: "Uncrawled pages",
    Use.NON_INDEXABLE: "Non-indexable pages",
    Use.VARIANT: "URL variants",
    Use.REDIRECT: "Redirects",
    Use.ERROR: "Errors",
}
WASTED = (Use.NON_INDEXABLE, Use.VARIANT, Use.REDIRECT, Use.ERROR)


@fact(version=1, group="Server Logs", stage=Stage.ANALYSIS)
class BotHits:
    """Every URL of a host with a log has this. Impostors are not counted."""

    googlebot_hits: int = column(
        "Googlebot Hits", "In the server logs. 0 is never, in their dates."
    )
    googlebot_last_visit: str | None = column("Googlebot Last Visit", "In UTC.")
    googlebot_last_status: int | None = column("Googlebot Last Status", "What that visit got.")
    googlebot_statuses: tuple[int, ...] = column("Googlebot Statuses", "Each that it has got.")
    bingbot_hits: int = column("Bingbot Hits", "In the server logs.")
    ai_bot_hits: int = column("AI Bot Hits", "By all the bots that search, assist or train for AI.")
    ai_bot_last_visit: str | None = column("AI Bot Last Visit", "In UTC.")
    ai_bots: tuple[str, ...] = column("AI Bots", "Those that fetched it.")
