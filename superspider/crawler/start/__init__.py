"""Check what the user asked for, and make or reopen the crawl file. No request is made here."""
