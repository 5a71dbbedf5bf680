"""Scrapy's settings. Users' settings are in `inputs/config`, and arrive as `-a` arguments."""

from scrapy.settings import default_settings as _scrapys

BOT_NAME = "superspider"
SPIDER_MODULES = ["superspider.spiders"]
COMMANDS_MODULE = "superspider.commands"
SCHEDULER = "superspider.crawler.scheduler.Scheduler"

# Each list replaces Scrapy's own. Its defaults hide redirects, errors and long URLs, fetch
# file:// URLs, download the public suffix list, and listen on two ports.
# Ours have negative numbers, which leaves all the usual ones to the user's components.
DOWNLOAD_HANDLERS_BASE = {
    "http": "superspider.crawler.download.handler.DownloadHandler",
    "https": "superspider.crawler.download.handler.DownloadHandler",
}
DOWNLOADER_MIDDLEWARES_BASE = {
    "superspider.middlewares.own.OwnRequestsMiddleware": -800,
    "superspider.middlewares.robots.RobotsMiddleware": -700,
    "superspider.middlewares.headers.HeadersMiddleware": -600,
    "superspider.middlewares.witness.WitnessMiddleware": -500,
    "superspider.middlewares.retry.RetryMiddleware": -400,
    "superspider.middlewares.redirect_chain.RedirectChainMiddleware": -300,
    "superspider.middlewares.conditional.ConditionalMiddleware": -200,
    "superspider.middlewares.own.OwnResponsesMiddleware": -100,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "superspider.crawler.extensions.discovery.Discovery": 0,
    "superspider.crawler.extensions.heartbeat.Heartbeat": 0,
    "superspider.crawler.extensions.feeds.FinishedRowsExporter": 0,
}
ITEM_PIPELINES_BASE = {
    "superspider.pipelines.extraction.ExtractionPipeline": -700,
    "superspider.pipelines.rendering.RenderingPipeline": -600,
    "superspider.pipelines.dedup.DedupPipeline": -500,
    "superspider.pipelines.page_rules.PageRulesPipeline": -400,
    "superspider.pipelines.store.StorePipeline": -300,
    "superspider.pipelines.row.RowPipeline": -200,
    "superspider.pipelines.finish.FinishPipeline": -100,
}
FEED_EXPORTERS_BASE = {
    **_scrapys.FEED_EXPORTERS_BASE,
    "csv": "superspider.crawler.extensions.feeds.SpreadsheetSafeExporter",
}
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
