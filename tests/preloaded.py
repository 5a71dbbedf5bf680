"""What the process that the program is forked from has done beforehand."""

import gc
import pickle
from importlib import import_module

from superspider.crawler.parsing import pool, process
from superspider.extract.response import extract
from superspider.inputs.config.load import merge, validate
from superspider.model import own_code
from superspider.model.urls.hosts import registrable_domain
from superspider.results.export.client import compiled
from tests.reading import job

_OURS = """
    cli.compare cli.crawl cli.display cli.export cli.graph cli.plan cli.providers cli.recheck
    cli.serve cli.site_report cli.watch crawler.browser.pages crawler.download.handler
    crawler.extensions.discovery crawler.extensions.feeds crawler.extensions.heartbeat crawler.run
    extract.rendered middlewares.conditional middlewares.headers middlewares.redirect_chain
    middlewares.retry middlewares.robots middlewares.witness pipelines.extraction pipelines.finish
    pipelines.rendering pipelines.store spiders.site spiders.worker web.server workflows.child
    workflows.export workflows.run pipelines.dedup pipelines.page_rules middlewares.own
    spiders.list spiders.sitemap
"""
_LIBRARIES = """
    httpx2 numpy.ma regex scrapy.core.downloader scrapy.extensions.closespider
    scrapy.extensions.logcount scrapy.spiderloader scrapy.statscollectors
"""

for name in (*(f"superspider.{name}" for name in _OURS.split()), *_LIBRARIES.split()):
    import_module(name)
registrable_domain("example.com")
own_code.load(own_code.own_code())
pickle.loads(pickle.dumps(validate(merge({}))))
compiled("superspider.results.export", "client.html")
extract(job('<title>Tea</title><script type=application/ld+json>{"@type": "Thing"}</script><p>Tea'))
pool.cores = process.cores = lambda: 1  # The other tests keep the rest busy.
gc.freeze()
