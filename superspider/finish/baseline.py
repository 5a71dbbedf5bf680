"""Compare two crawl files, and keep a crawl's comparison with its baseline."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from superspider.audit.analysis.differences import scope_changes
from superspider.audit.analysis.pairing import Pairing
from superspider.audit.rejudge import is_outdated, judge_again
from superspider.finish.steps import analyse_and_judge
from superspider.inputs.config.model import settings_that
from superspider.inputs.config.option import Effect
from superspider.model.errors import InputError
from superspider.results.compare.comparison import Comparison
from superspider.results.compare.coverage import CrawlCoverage
from superspider.results.compare.findings import Change, Finding, FindingChanges, settings_changes
from superspider.results.compare.index_loss import IndexLoss
from superspider.results.compare.migration import Migration
from superspider.results.compare.pages import link_changes, text_diff, url_changes, value_changes
from superspider.results.query.crawl import Crawl
from superspider.results.query.findings import severity_counts
from superspider.results.query.health import health
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile


def compare_files(
    old_path: Path,
    new_path: Path,
    map_host: Sequence[str] = (),
    announce: Callable[[str], None] = lambda _: None,
    map_file: Path | None = None,
) -> Comparison:
    """If the two were judged differently, a copy of the old one is judged as the new one was."""
    with ExitStack() as stack:
        old, new = (stack.enter_context(closing(CrawlFile.open(p))) for p in (old_path, new_path))
        pairing = Pairing(old, new, map_host, map_file)
        scope, judging = scope_changes(old, new, pairing), _differences(old, new, Effect.JUDGING)
        about: Row = {
            "old": _about(old),
            "new": _about(new),
            "host_map": pairing.origins.both,
            "setup": [
                {"kind": kind, "name": name, "before": before, "after": after}
                for kind, found in (
                    ("scope", scope),
                    ("judging", judging),
                    ("measuring", _differences(old, new, Effect.MEASURING)),
                    ("version", _versions(old, new)),
                )
                for name, (before, after) in found.items()
            ],
        }
        is_its_baseline = new.config.baseline == str(old.path.resolve()) and not map_file
        by_settings: Iterator[Finding] = iter(())
        if is_outdated(new):
            new = stack.enter_context(_judged_as(new, new))
        if judging or is_outdated(old):
            announce("Judging the earlier crawl by the later one's settings")
            as_stored, old = old, stack.enter_context(_judged_as(old, new))
            old.db.create_function("mapped", 1, pairing.mapped)
            by_settings = settings_changes(old, as_stored)
        pairing.pair_up(old, new)
        index_loss = IndexLoss(new, pairing.moves)
        for file in (old, new):
            file.db.execute("SAVEPOINT reading")  # Else each small query locks the file anew.
        coverage = CrawlCoverage(old, new, scope.keys())
        about["pages_failing"] = len(coverage.now.failures)
        about["indexable_pages"] = index_loss.counts(coverage)
        changes = FindingChanges(old, new, coverage, with_events=is_its_baseline)
        return Comparison(
            about,
            chain(
                changes,
                by_settings,
                ()
                if is_its_baseline
                else index_loss.findings(same_text_method=coverage.same_text_method),
            ),
            chain(
                url_changes(new, coverage, pairing.moves),
                value_changes(new, coverage),
                link_changes(new),
            ),
            Migration(new, pairing.moves, index_loss.left, coverage),
            changes.rules,
        )


def page_diff(
    old_path: Path,
    new_path: Path,
    address: str,
    map_host: Sequence[str],
    map_file: Path | None = None,
) -> list[str]:
    """The change in a page's main text. The address may be either crawl's."""
    with closing(CrawlFile.open(old_path)) as old, closing(CrawlFile.open(new_path)) as new:
        pairing = Pairing(old, new, map_host, map_file)
        pairing.pair_up(old, new)
        earlier, later = new.db.execute(
            "SELECT was.address, pairs.address FROM pairs JOIN old.urls AS was ON id = old_id"
            " WHERE ?1 IN (was.address, pairs.address) ORDER BY pairs.address <> ?1",
            (address,),
        ).fetchone() or (address, address)
        before, after = Crawl(old).main_text(earlier), Crawl(new).main_text(later)
    if before is None or after is None:
        which = "earlier" if before is None else "later"
        raise InputError(f"The {which} crawl did not measure the text of {address}")
    return text_diff(before, after)


def keep_changes(file: CrawlFile, announce: Callable[[str], None]) -> None:
    """If the baseline has since been moved away, what was kept stays."""
    baseline = file.config.baseline
    if baseline and Path(baseline).exists():
        announce("Comparing with the baseline")
        with compare_files(Path(baseline), file.path, file.config.map_host, announce) as found:
            file.db.execute("DELETE FROM changes")
            keys = ("code", "severity", "address", "detail", "reason")
            file.db.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
                ((kind, *map(row.get, keys)) for kind in Change for row in found.rows(kind)),
            )
            found.copy_lists_to(file.db)
            file.meta.comparison = found.summary()
        file.commit()


def _about(file: CrawlFile) -> Row:
    summary, meta = Crawl(file).summary(), file.meta
    return {
        "folder": str(file.path.parent),
        "target": meta.target,
        "started_at": meta.started_at,
        "status": meta.status,
        "problem": meta.problem,
        "pages": summary.pages,
        "health": health(file)["score"],
        "findings": severity_counts(file),
    }


def _differences(old: CrawlFile, new: CrawlFile, effect: Effect) -> dict[str, list[object]]:
    names = settings_that(effect)
    before, after = (file.config.model_dump(mode="json", include=names) for file in (old, new))
    return {name: [before[name], after[name]] for name in before if before[name] != after[name]}


def _versions(old: CrawlFile, new: CrawlFile) -> dict[str, list[object]]:
    found: dict[str, list[object]] = {}
    for prefix, before, after in (
        ("rule", old.rule_versions, new.rule_versions),
        ("fact", old.meta.fact_versions, new.meta.fact_versions),
    ):
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name):
                found[f"{prefix} {name}"] = [before.get(name), after.get(name)]
    return found


@contextmanager
def _judged_as(file: CrawlFile, model: CrawlFile) -> Iterator[CrawlFile]:
    settings = model.config.model_dump(mode="json", include=settings_that(Effect.JUDGING))
    with TemporaryDirectory() as folder:
        path = file.copy_to(Path(folder, "crawl.db"))
        with closing(CrawlFile.open(path, write=True)) as copy:
            copy.change_settings({**settings, "baseline": None})
            judge_again(copy)
            analyse_and_judge(copy, copy.meta.status, copy.meta.problem)
        with closing(CrawlFile.open(path)) as copy:
            yield copy
