"""The crawlers whose robots.txt verdict is reported, by the token that each obeys."""

from typing import NamedTuple


class Bot(NamedTuple):
    name: str
    operator: str
    purpose: str
    """engine (a classic search engine), search (an AI's index), assistant or training."""


BOTS = (
    Bot("Googlebot", "Google", "engine"),
    Bot("Bingbot", "Microsoft", "engine"),
    Bot("OAI-SearchBot", "OpenAI", "search"),
    Bot("Claude-SearchBot", "Anthropic", "search"),
    Bot("PerplexityBot", "Perplexity", "search"),
    Bot("Applebot", "Apple", "search"),
    Bot("meta-webindexer", "Meta", "search"),
    Bot("Amzn-SearchBot", "Amazon", "search"),
    Bot("ChatGPT-User", "OpenAI", "assistant"),
    Bot("Claude-User", "Anthropic", "assistant"),
    Bot("Perplexity-User", "Perplexity", "assistant"),
    Bot("Google-Agent", "Google", "assistant"),
    Bot("Meta-ExternalFetcher", "Meta", "assistant"),
    Bot("Amzn-User", "Amazon", "assistant"),
    Bot("DuckAssistBot", "DuckDuckGo", "assistant"),
    Bot("MistralAI-User", "Mistral", "assistant"),
    Bot("GPTBot", "OpenAI", "training"),
    Bot("ClaudeBot", "Anthropic", "training"),
    Bot("Google-Extended", "Google", "training"),
    Bot("Applebot-Extended", "Apple", "training"),
    Bot("meta-externalagent", "Meta", "training"),
    Bot("Amazonbot", "Amazon", "training"),
    Bot("CCBot", "Common Crawl", "training"),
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
