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
