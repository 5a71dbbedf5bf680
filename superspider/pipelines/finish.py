"""The close-spider phase. Pipelines close side by side, so this one does all the ordered work."""

import logging

from superspider.crawler.extensions.feeds import rows_finished
from superspider.crawler.session import Component
from superspider.finish.run import finish
from superspider.results.query.crawl import Crawl
from superspider.store.status import Status

_log = logging.getLogger(__name__)


class FinishPipeline(Component):
    def close_spider(self) -> None:
        session = self.session
        session.parser.pool.close()  # The analysis needs the memory.
        status = Status.FINISHED
        if not session.frontier.exhausted:
            status = Status.STOPPED if session.problem else Status.INTERRUPTED
        try:
            session.commit()
            if session.writable:
                with session.writing():
                    self._finish(status)
        except Exception:  # noqa: BLE001
            # Raising would keep Scrapy from closing the other pipelines, and their workers.
            _log.exception("The analysis failed")
            session.abandon("An internal error stopped the analysis.")
        finally:
            if session.earlier:
                session.earlier.close()
            done = session.summary is not None and status is Status.FINISHED
            session.file.close(delete=done and not session.config.save_crawl)

    def _finish(self, status: Status) -> None:
        session = self.session
        problem = session.problem if status is Status.STOPPED else None
        finish(
            session.file,
            session.config,
            status,
            problem,
            session.report_progress,
            session.providers.fetch_all,
        )
        crawl = Crawl(session.file)
        self.crawler.signals.send_catch_log(rows_finished, rows=crawl.urls)
        session.summary = crawl.summary()
