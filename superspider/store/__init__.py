"""The crawl file: its schema, its migrations, and the tables of facts."""
