"""Facts: what was measured about a URL. Importing the package registers them in column order."""

from importlib import import_module

for _module in "crawl page markup files browser survey site providers logs".split():
    import_module(f"{__name__}.{_module}")
