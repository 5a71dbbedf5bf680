"""A running crawl: its start, frontier, downloads, parsing, browser and cluster."""
