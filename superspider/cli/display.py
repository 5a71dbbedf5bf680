"""Progress and the closing summary, on a terminal or in a pipe."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from superspider.crawler.progress import Progress, notices, now_and_then
from superspider.results.export.summary import closing_lines
from superspider.results.export.writers import printable
from superspider.results.query.summary import Summary

_STYLES = {"heading": "bold", "error": "red", "warning": "yellow", "opportunity": "cyan"}


@contextmanager
def progress_display(*, quiet: bool) -> Iterator[Callable[[Progress], None]]:
    if quiet:
        yield lambda _: None
    elif not sys.stderr.isatty():
        yield now_and_then(lambda line: print(line, file=sys.stderr))
    else:
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting") as status:
            tell = notices(lambda notice: status.console.print(Text(notice, "yellow")))

            def show(progress: Progress) -> None:
                tell(progress)
                status.update(Text(str(progress)))

            yield show


@contextmanager
def waiting(activity: str) -> Iterator[Callable[[str], None]]:
    from rich.console import Console

    with Console(stderr=True).status(activity) as status:
        yield lambda doing: status.update(doing)


def show_summary(summary: Summary) -> None:
    show_lines(closing_lines(summary))


def show_lines(lines: Iterable[tuple[str, str]]) -> None:
    """Each with its role: heading, plain or a severity."""
    lines = [(printable(text), role) for text, role in lines]
    if not sys.stdout.isatty():
        print("\n".join(text for text, _ in lines))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for text, role in lines:
        console.print(Text(text, _STYLES.get(role, "")), soft_wrap=True)
