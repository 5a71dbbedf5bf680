"""Decide which URLs are fetched, and in which order."""
