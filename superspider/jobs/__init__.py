"""Start and resume crawls."""
