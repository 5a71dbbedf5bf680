"""Made-up lines of a log, and what becomes of them."""

import io
from contextlib import nullcontext

from superspider.model.robots.bots import USER_AGENTS
from superspider.providers.logs.sources import Source
from superspider.workflows.logs import Reading, logs_alone

GOOGLE, BING, BROWSER = (USER_AGENTS[name] for name in ("googlebot", "bingbot", "chrome"))
GPT = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.2; +https://openai.com/gptbot"
CLAUDE = "Mozilla/5.0 (compatible; ClaudeBot/1.0; +claudebot@anthropic.com)"


def line(
    target="/a",
    status=200,
    agent=GOOGLE,
    day=1,
    time="10:00:00 +0000",
    client="66.249.66.1",
    more="",
    method="GET",
):
    return f'{client} - - [{day:02}/Mar/2026:{time}] "{method} {target} HTTP/1.1" {status} 512 "-" "{agent}"{more}\n'


def sources(*contents):
    def source(name, content):
        content = content.encode() if isinstance(content, str) else content
        return Source(name, lambda: nullcontext(io.BytesIO(content)), len(content))

    return [source(f"{number}.log", content) for number, content in enumerate(contents, 1)]


def read(*contents, **reading):
    """What was said of the import, and the hits by address, bot, day and status."""
    with logs_alone(sources(*contents), Reading(**reading), lambda _: None) as (imported, crawl):
        rows = crawl.file.db.execute(
            "SELECT address, bot, day, status, sum(hits) FROM log_hits"
            " LEFT JOIN log_addresses ON id = address_id GROUP BY 1, 2, 3, 4"
        )
        return imported, {row[:4]: row[4] for row in rows}
