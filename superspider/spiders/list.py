from superspider.spiders.base import AuditSpider


class ListSpider(AuditSpider):
    """Crawl exactly the URLs in a file, and their redirect hops."""

    name = "list"
    argument = "file"
