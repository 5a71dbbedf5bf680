"""Our own versions of Scrapy's commands."""
