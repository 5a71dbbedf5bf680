"""Rendering in Chromium. It is imported only by a crawl that renders."""
