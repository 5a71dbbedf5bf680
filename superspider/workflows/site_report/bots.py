"""What robots.txt declares, for us and for each well-known bot."""

from superspider.model.robots.bots import BOTS, Bot
from superspider.model.robots.file import RobotsFile
from superspider.model.robots.parser import OUR_AGENT, RobotsTxt
from superspider.model.urls.sections import is_housekeeping
from superspider.results.query.site_analysis import is_found, rule_lines
from superspider.workflows.site_report.model import BotAccess, Robots

_MOST_RULES = 200


def read_robots(robots: RobotsFile | None, root: str) -> Robots:
    found = is_found(robots)
    if robots is None or found is None:
        return Robots(status=robots.status_code if robots else None)
    parsed = robots.parsed
    group = parsed.group_of(OUR_AGENT)
    return Robots(
        found=found,
        status=robots.status_code,
        text=robots.body.decode("utf-8-sig", "replace") if found else None,
        group=group if parsed.has_group(group) else None,
        rules_for_us=rule_lines(robots),
        crawl_delay_for_us=robots.our_delay or None,
        allows_us_root=parsed.verdict(root, OUR_AGENT).allowed,
        sitemaps_declared=list(filter(None, parsed.sitemaps)),
        bots=[access_of(parsed, bot) for bot in BOTS],
    )


def access_of(parsed: RobotsTxt, bot: Bot) -> BotAccess:
    def is_open(pattern: str) -> bool:
        example = f"{pattern}*".replace("$*", "").replace("*", "~").lstrip("/")
        return parsed.verdict(f"http://host/{example}", bot.name).allowed

    rules = parsed.rules_of(bot.name)
    # A rule counts if it decides its own path, and is not about housekeeping.
    telling = [(a, path) for a, path in rules if not is_housekeeping(path)][:_MOST_RULES]
    effects = {allows for allows, path in telling if is_open(path) == allows}
    is_shut = not is_open("/no-rule-names-this") and True not in effects
    group = parsed.group_of(bot.name)
    return BotAccess(
        bot.name,
        bot.operator,
        "search" if bot.purpose == "engine" else bot.purpose,
        "blocked" if is_shut else "partly" if False in effects else "allowed",
        "named" if group != "*" else "wildcard" if parsed.has_group("*") else "none",
        [path for allows, path in rules if not allows][:_MOST_RULES],
    )
