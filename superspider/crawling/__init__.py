"""What the Scrapy components share: scheduler, downloader, pace, guard and parser pool."""
