"""Give every URL its state with every provider, and its figures from the site-wide lists."""

from superspider.audit.record import Recorder
from superspider.model.facts.providers import Search, State, Visits
from superspider.providers.provider import Provider
from superspider.providers.runner import PROVIDERS
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile
from superspider.store.status import Status
from superspider.store.tables import TABLES

_NOT_RUN = (State.FAILED, "the crawl did not finish, so it was not run")
_NOT_ASKED = (State.FAILED, "it has not run on this crawl; superspider enrich runs it")
_SEARCH = f"""
    INSERT INTO {TABLES[Search].into}
    SELECT id, clicks, impressions, round(1.0 * clicks / impressions, 4), position, before FROM (
        SELECT address, sum(iif(list = 'now', clicks, NULL)) AS clicks,
            sum(iif(list = 'now', impressions, NULL)) AS impressions,
            round(sum(iif(list = 'now', position * impressions, NULL))
                  / sum(iif(list = 'now', impressions, NULL)), 2) AS position,
            sum(iif(list = 'before', clicks, NULL)) AS before
        FROM search_rows WHERE list <> 'queries' GROUP BY 1
    ) JOIN urls USING (address) WHERE profile_id
"""
_VISITS = f"""
    INSERT INTO {TABLES[Visits].into}
    SELECT id, sessions, users, views, bounces, seconds, events, landed, organic, ?
    FROM urls LEFT JOIN (
        SELECT address, sum(sessions) AS sessions, sum(users) AS users, sum(views) AS views,
            round(sum(bounce_rate * sessions) / sum(sessions), 4) AS bounces,
            round(sum(duration * sessions) / sum(sessions), 1) AS seconds, sum(key_events) AS events
        FROM visit_rows GROUP BY 1
    ) USING (address) LEFT JOIN (
        SELECT address, sum(sessions) AS landed, sum(organic) AS organic
        FROM landing_rows GROUP BY 1
    ) USING (address) WHERE profile_id AND coalesce(views, landed) NOT NULL
"""
_IS_LISTED = {
    "gsc": "SELECT url_id FROM search WHERE gsc_impressions NOT NULL",
    "ga": "SELECT url_id FROM visits JOIN urls ON id = url_id"
    " WHERE ga_views NOT NULL OR instr(address, '?')",
}


def spread_states(file: CrawlFile, recorder: Recorder) -> None:
    db, ran = file.db, file.meta.providers
    for table in ("outside", "search", "visits"):
        db.execute(f"DELETE FROM {table}")
    on = [p for p in PROVIDERS if p.is_on(file.config) or p.name in ran]
    of_plugins = file.declared.providers.values()
    labels = {
        name: label for name, label in file.meta.provider_labels.items() if name in of_plugins
    }
    file.meta.provider_labels = labels | {provider.name: provider.label for provider in on}
    if not on:
        return
    db.execute(_SEARCH)
    db.execute(_VISITS, (file.meta.ga_caveat,))
    for table in {"outside", *(provider.table for provider in on)}:
        db.execute(f"DELETE FROM {table}")
        db.execute(f"INSERT INTO {table} (url_id) SELECT id FROM urls WHERE profile_id")
    for provider in PROVIDERS:
        if provider not in on:
            db.execute(f"UPDATE outside SET {provider.name}_state = ?", (State.OFF,))
    for provider in on:
        _spread(file, provider, recorder.profile_ids(Scope(provider.applies_to)), ran)


def _spread(file: CrawlFile, provider: Provider, profiles: str, ran: list[str]) -> None:
    db, name = file.db, provider.name
    update = f"UPDATE {provider.table} AS outside SET ({name}_state, {name}_error) ="
    due = f"SELECT id FROM urls WHERE profile_id IN ({profiles}) AND {provider.where}"
    standing: tuple[str, str | None] = State.OVER_CAP, f"it is past {provider.cap_option}"
    if name not in ran:
        standing = _NOT_RUN if file.meta.status is not Status.FINISHED else _NOT_ASKED
    elif provider.cap is None:
        standing = {"gsc": file.meta.gsc_gaps, "ga": file.meta.ga_gaps}[name].get(
            "now", (State.COLLECTED, None)
        )
    db.execute(f"{update} (?, NULL)", (State.NOT_APPLICABLE,))
    db.execute(f"{update} (?, ?) WHERE url_id IN ({due})", standing)
    if provider.cap is None:
        db.execute(f"{update} (?, NULL) WHERE url_id IN ({_IS_LISTED[name]})", (State.COLLECTED,))
    else:
        db.execute(
            f"{update} (state, reason) FROM provider_states AS own"
            " WHERE provider = ? AND own.url_id = outside.url_id",
            (name,),
        )
