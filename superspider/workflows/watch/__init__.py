"""Crawl a site again and again, and tell what changed."""
