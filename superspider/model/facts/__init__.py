"""Facts: what was measured about a URL. Importing the package registers them in column order."""

from superspider.model.facts import crawl, page, markup, files, browser, survey, site, providers  # noqa: F401, I001
