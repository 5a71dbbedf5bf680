"""Bytes to facts. Nothing here touches the network, the clock or the crawl file."""
