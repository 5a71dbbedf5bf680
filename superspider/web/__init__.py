"""The dashboard: a JSON API over the query layer, and the pages that read it."""
