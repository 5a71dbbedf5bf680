"""The vocabulary that every layer shares: facts, URLs, robots.txt and errors."""
