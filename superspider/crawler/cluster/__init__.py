"""One crawl over several machines. Its modules need the `cluster` extra."""
