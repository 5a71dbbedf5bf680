"""The crawlers that are looked for in robots.txt and in server logs, by the token of each."""

from typing import NamedTuple


class Bot(NamedTuple):
    name: str
    operator: str
    purpose: str
    """engine (a classic search engine), search (an AI's index), assistant or training."""
    ranges: str | None = None
    """Where its operator publishes the addresses that it comes from."""


_GOOGLE = "https://developers.google.com/static/crawling/ipranges"
_ANTHROPIC = "https://claude.com/crawling/bots.json"
BOTS = (
    Bot("Googlebot", "Google", "engine", f"{_GOOGLE}/common-crawlers.json"),
    Bot("Bingbot", "Microsoft", "engine", "https://www.bing.com/toolbox/bingbot.json"),
    Bot("OAI-SearchBot", "OpenAI", "search", "https://openai.com/searchbot.json"),
    Bot("Claude-SearchBot", "Anthropic", "search", _ANTHROPIC),
    Bot("PerplexityBot", "Perplexity", "search", "https://www.perplexity.ai/perplexitybot.json"),
    Bot("Applebot", "Apple", "search", "https://search.developer.apple.com/applebot.json"),
    Bot("meta-webindexer", "Meta", "search"),
    Bot("Amzn-SearchBot", "Amazon", "search"),
    Bot("ChatGPT-User", "OpenAI", "assistant", "https://openai.com/chatgpt-user.json"),
    Bot("Claude-User", "Anthropic", "assistant", _ANTHROPIC),
    Bot(
        "Perplexity-User",
        "Perplexity",
        "assistant",
        "https://www.perplexity.ai/perplexity-user.json",
    ),
    Bot("Google-Agent", "Google", "assistant"),
    Bot("Meta-ExternalFetcher", "Meta", "assistant"),
    Bot("Amzn-User", "Amazon", "assistant"),
    Bot("DuckAssistBot", "DuckDuckGo", "assistant"),
    Bot("MistralAI-User", "Mistral", "assistant"),
    Bot("GPTBot", "OpenAI", "training", "https://openai.com/gptbot.json"),
    Bot("ClaudeBot", "Anthropic", "training", _ANTHROPIC),
    Bot("Google-Extended", "Google", "training"),
    Bot("Applebot-Extended", "Apple", "training"),
    Bot("meta-externalagent", "Meta", "training"),
    Bot("Amazonbot", "Amazon", "training"),
    Bot("CCBot", "Common Crawl", "training", "https://index.commoncrawl.org/ccbot.json"),
    Bot("Bytespider", "ByteDance", "training"),
)

_WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko"
_CHROME = "Chrome/141.0.0.0"
_GOOGLEBOT = "compatible; Googlebot/2.1; +http://www.google.com/bot.html"
USER_AGENTS = {
    "googlebot": f"Mozilla/5.0 {_WEBKIT}; {_GOOGLEBOT}) {_CHROME} Safari/537.36",
    "googlebot-smartphone": f"Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) {_WEBKIT})"
    f" {_CHROME} Mobile Safari/537.36 ({_GOOGLEBOT})",
    "bingbot": f"Mozilla/5.0 {_WEBKIT}; compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"
    f" {_CHROME} Safari/537.36",
    "chrome": f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_WEBKIT}) {_CHROME} Safari/537.36",
    "iphone": "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15"
    " (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1",
}
"""The presets of --user-agent."""
