"""The crawl file: one SQLite database with the frontier, the facts and the findings."""
