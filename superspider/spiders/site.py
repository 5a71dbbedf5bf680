from superspider.spiders.base import AuditSpider


class SiteSpider(AuditSpider):
    """Follow links from a URL, and crawl what its sitemaps list."""

    name = "site"
    argument = "url"
