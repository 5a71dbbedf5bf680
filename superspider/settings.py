"""Scrapy's settings. Users' settings are in `inputs/config`, and arrive as `-a` arguments."""

BOT_NAME = "superspider"
SPIDER_MODULES = ["superspider.spiders"]
COMMANDS_MODULE = "superspider.commands"
SCHEDULER = "superspider.crawler.scheduler.Scheduler"

# Each list replaces Scrapy's own. Its defaults hide redirects, errors and long URLs, fetch
# file:// URLs, download the public suffix list, and listen on two ports.
DOWNLOAD_HANDLERS_BASE = {
    "http": "superspider.crawler.download.handler.DownloadHandler",
    "https": "superspider.crawler.download.handler.DownloadHandler",
}
DOWNLOADER_MIDDLEWARES_BASE = {
    "superspider.middlewares.robots.RobotsMiddleware": 100,
    "superspider.middlewares.headers.HeadersMiddleware": 400,
    "superspider.middlewares.witness.WitnessMiddleware": 500,
    "superspider.middlewares.retry.RetryMiddleware": 550,
    "superspider.middlewares.redirect_chain.RedirectChainMiddleware": 600,
    "superspider.middlewares.conditional.ConditionalMiddleware": 650,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.closespider.CloseSpider": 0,
    "superspider.crawler.extensions.discovery.Discovery": 0,
    "superspider.crawler.extensions.heartbeat.Heartbeat": 0,
    "superspider.crawler.extensions.feeds.FinishedRowsExporter": 0,
}
ITEM_PIPELINES = {
    "superspider.pipelines.extraction.ExtractionPipeline": 100,
    "superspider.pipelines.rendering.RenderingPipeline": 150,
    "superspider.pipelines.dedup.DedupPipeline": 200,
    "superspider.pipelines.page_rules.PageRulesPipeline": 300,
    "superspider.pipelines.store.StorePipeline": 400,
    "superspider.pipelines.finish.FinishPipeline": 500,
}
FEED_EXPORTERS = {"csv": "superspider.crawler.extensions.feeds.SpreadsheetSafeExporter"}
FEED_EXPORT_ENCODING = "utf-8"
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

# The scheduler and each server's pace set the limits.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 10_000
CONCURRENT_ITEMS = 1
# Scrapy counts a response until it is garbage, and may wait 5 s for that. See crawler/backlog.py.
RESPONSE_MAX_ACTIVE_SIZE = 0
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_FORMATTER = "superspider.crawler.extensions.logs.QuietFormatter"
