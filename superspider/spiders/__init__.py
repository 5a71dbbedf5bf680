"""The three spiders. They differ only in where their first URLs come from."""
