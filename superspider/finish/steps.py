"""The analysis of a crawl as a whole, then its site rules. Every step can be run again."""

from collections.abc import Callable
from datetime import UTC, datetime

from superspider.audit.analysis.baseline import read_baseline
from superspider.audit.analysis.carbon import weigh_pages
from superspider.audit.analysis.chains import find_chains
from superspider.audit.analysis.components import find_components
from superspider.audit.analysis.custom import check_custom
from superspider.audit.analysis.duplicates import find_duplicates
from superspider.audit.analysis.final_targets import find_endings, spread_notes
from superspider.audit.analysis.hreflang import merge_hreflang
from superspider.audit.analysis.in_sitemap import mark_listed
from superspider.audit.analysis.link_graph import measure_graph
from superspider.audit.analysis.logs import join_logs
from superspider.audit.analysis.page_groups import find_families
from superspider.audit.analysis.paging import find_paging
from superspider.audit.analysis.redirect_map import judge_map
from superspider.audit.analysis.spelling import check_spelling
from superspider.audit.analysis.templates import find_templates
from superspider.audit.analysis.unique_words import count_unique_words
from superspider.audit.analysis.units import find_units
from superspider.audit.analysis.variants import find_variants
from superspider.audit.completeness import CUT_SHORT, absence_in
from superspider.audit.failure import why_nothing_was_crawled
from superspider.audit.record import Recorder
from superspider.audit.rejudge import forget_filled_gaps, is_outdated, judge_again, judge_again_by
from superspider.audit.revision import revision_since
from superspider.audit.rule_settings import Choices
from superspider.audit.site_runner import SiteRunner
from superspider.audit.unfetched import judge_unfetched
from superspider.inputs.config.model import Config
from superspider.model.facts.skip import Skip
from superspider.providers.states import spread_states
from superspider.results.plan.ranking import store_plan
from superspider.results.query.cache import fill_cache
from superspider.results.query.findings import finding_counts, severity_counts
from superspider.results.query.gaps import Gaps
from superspider.results.query.part import segments_of
from superspider.results.query.selection import usual_order
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile
from superspider.store.status import Mode, Owed, Status

Announce = Callable[[str], None]


def analyse_and_judge(
    file: CrawlFile,
    status: Status,
    problem: str | None = None,
    announce: Announce = lambda _: None,
    gather: Callable[[], None] = lambda: None,
) -> None:
    """`gather` calls the providers, once it is known which pages matter most."""
    db, config = file.db, file.config
    file.adopt_plugins()
    if is_outdated(file):
        announce("Judging the stored pages by today's rules")
        judge_again(file)
    announce("Analysing links")
    judge_unfetched(
        file, Recorder(file), Skip.NOT_REACHED if status in CUT_SHORT else Skip.MAX_URLS
    )
    forget_filled_gaps(file)
    recorder = Recorder(file)
    find_chains(db)
    find_endings(db)
    whole_site = file.meta.mode == Mode.SITE
    measure_graph(db, file.scalar("SELECT id FROM urls WHERE listed = 0") if whole_site else None)
    looked = file.scalar("SELECT 1 FROM sitemaps WHERE status_code NOT NULL") is not None
    file.meta.sitemaps_complete = mark_listed(db, looked=looked)
    for step in (spread_notes, merge_hreflang, find_paging, find_families):
        step(db)
    announce("Finding templates")
    for step in (find_variants, find_templates, find_components, count_unique_words):
        step(db)
    announce("Comparing pages")
    find_duplicates(
        db, recorder.profile_ids(Scope.INDEXABLE_PAGE), config.near_duplicates_threshold
    )
    check_spelling(db, config)
    weigh_pages(db, config)
    find_units(file)
    read_baseline(file)
    join_logs(file)
    judge_map(db)
    if status is Status.FINISHED:
        gather()
        recorder = Recorder(file)
    spread_states(file, recorder)
    check_custom(file, segments_of(file), Gaps(file, is_analysed=True).sql)
    if status not in CUT_SHORT and (problem := why_nothing_was_crawled(file)):
        status = Status.FAILED
    SiteRunner(file, recorder, absence_in(file, status)).run(announce)
    file.record_rules()
    file.meta.status = status
    file.meta.problem = problem
    _sum_up(file, announce)


def revise(file: CrawlFile, before: Config) -> None:
    """Judge a stored crawl by its new settings, doing again only what they can change.

    `settle` must follow.
    """
    status, revision = file.meta.status, revision_since(before, file)
    judge_again_by(file, revision.codes) if revision else judge_again(file)
    recorder = Recorder(file)
    for code in revision.newly_muted if revision else ():
        recorder.mute(code, Choices(before))
    if revision is None or revision.needs_analysis:
        analyse_and_judge(file, status, file.meta.problem)
    else:
        runner = SiteRunner(file, recorder, absence_in(file, status))
        runner.run_again(revision.codes, count_too=revision.newly_muted)
        owe(file, Owed.SUMS)


def owe(file: CrawlFile, work: Owed) -> None:
    """Note what a change calls for, and bring up to date only what the tables need."""
    file.meta.owed = max(file.meta.owed, work)
    file.meta.analysed_at = datetime.now(UTC).isoformat()
    fill_cache(file, finding_counts, severity_counts, *[usual_order] * (work is Owed.ANALYSIS))


def settle(file: CrawlFile, announce: Announce = lambda _: None) -> None:
    """Do what is owed."""
    if file.meta.owed is Owed.ANALYSIS:
        analyse_and_judge(file, file.meta.status, file.meta.problem, announce)
    elif file.meta.owed:
        _sum_up(file, announce)


def _sum_up(file: CrawlFile, announce: Announce) -> None:
    file.meta.analysed_at = datetime.now(UTC).isoformat()
    announce("Summing up")
    fill_cache(file)
    announce("Finding causes")
    store_plan(file)
    file.meta.owed = Owed.NOTHING
    file.commit()
