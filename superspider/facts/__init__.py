"""Facts: what was measured about a URL. Importing the package registers them in column order."""

from superspider.facts import crawl, page, markup, files, browser, survey, site, outside  # noqa: F401, I001
