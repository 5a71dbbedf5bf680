from superspider.spiders.base import AuditSpider


class SitemapSpider(AuditSpider):
    """Crawl the URLs of one sitemap or index."""

    name = "sitemap"
    argument = "url"
