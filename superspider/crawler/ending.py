"""How a run ended: with a summary, or with the reason that it has none."""

from pathlib import Path

from superspider.crawler.stopping import Stopper
from superspider.model.errors import Exit, SuperSpiderError
from superspider.results.export.summary import resume_command
from superspider.results.query.summary import Summary


class Ending:
    def __init__(self, folder: Path, stopper: Stopper) -> None:
        self.summary: Summary | None = None
        """Set once the crawl is analysed and its reports are written."""
        self._folder, self._stopper = folder, stopper

    def result(self) -> Summary:
        if self.summary:
            return self.summary
        problem = self._stopper.problem
        raise SuperSpiderError(
            f"{problem or 'The crawl was cut short.'} What was stored is safe. "
            f"To go on: {resume_command(self._folder)}",
            Exit.FAILED if problem else Exit.INTERRUPTED,
        )
