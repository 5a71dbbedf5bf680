"""Write to the crawl file while the crawl runs. A write that fails stops it, and loses nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from superspider.crawler.stopping import Stopper
from superspider.model.errors import SuperSpiderError
from superspider.store.file import CrawlFile, storage_errors


class Storage:
    def __init__(self, file: CrawlFile, stopper: Stopper, save_state: Callable[[], None]) -> None:
        """`save_state` writes what is otherwise only in memory, before each commit."""
        self._file, self._stopper, self._save_state = file, stopper, save_state
        self._abandoned = False

    @property
    def writable(self) -> bool:
        return not (self._abandoned or self._file.closed)

    def abandon(self, problem: str) -> None:
        """Stop, and keep the file as it was at the last commit."""
        self._abandoned = True
        self._stopper.stop(problem)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with storage_errors(self._file.path):
                yield
        except SuperSpiderError as error:
            self.abandon(str(error))

    def commit(self) -> None:
        """Only called between results, so a page and all that follows from it commit together."""
        if self.writable:
            with self.writing():
                self._save_state()
                self._file.commit()
