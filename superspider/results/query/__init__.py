"""The only way to read a crawl."""
