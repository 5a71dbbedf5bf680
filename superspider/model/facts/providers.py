"""Facts from outside services and models. Each is missing unless its provider collected it."""

from enum import StrEnum
from typing import NamedTuple

from superspider.model.facts.registry import Stage, column, fact

STATES = "collected, off, no_key, over_cap, failed or not_applicable."
_CAUSE = "Why it failed here."


class State(StrEnum):
    COLLECTED = "collected"
    OFF = "off"
    NO_KEY = "no_key"
    OVER_CAP = "over_cap"
    FAILED = "failed"
    NOT_APPLICABLE = "not_applicable"


@fact(version=1, group="Providers", stage=Stage.ANALYSIS)
class Outside:
    psi_state: str = column("PageSpeed State", STATES, "PageSpeed")
    psi_error: str | None = column("PageSpeed Error", _CAUSE, "PageSpeed")
    gsc_state: str = column("Search Console State", STATES, "Search Console")
    gsc_error: str | None = column("Search Console Error", _CAUSE, "Search Console")
    inspection_state: str = column("Inspection State", STATES, "Search Console")
    inspection_error: str | None = column("Inspection Error", _CAUSE, "Search Console")
    ga_state: str = column("Analytics State", STATES, "Analytics")
    ga_error: str | None = column("Analytics Error", _CAUSE, "Analytics")
    jev_state: str = column("Jev State", STATES, "AI")
    jev_error: str | None = column("Jev Error", _CAUSE, "AI")
    llm_state: str = column("Language Model State", STATES, "AI")
    llm_error: str | None = column("Language Model Error", _CAUSE, "AI")
    embedding_state: str = column("Embedding State", STATES, "AI")
    embedding_error: str | None = column("Embedding Error", _CAUSE, "AI")
    amp_state: str = column("AMP Validator State", STATES, "Annotations")
    amp_error: str | None = column("AMP Validator Error", _CAUSE, "Annotations")


class Audit(NamedTuple):
    id: str
    title: str
    score: float
    display: str
    saves_ms: int | None
    saves_bytes: int | None


@fact(version=1, group="PageSpeed", stage=Stage.PROVIDER)
class PageSpeed:
    psi_performance: int | None = column("Performance Score", "Lighthouse's, from 0 to 100.")
    psi_accessibility: int | None = column("Accessibility Score", "From 0 to 100.")
    psi_best_practices: int | None = column("Best Practices Score", "From 0 to 100.")
    psi_seo: int | None = column("SEO Score", "From 0 to 100.")
    psi_lcp_ms: int | None = column("Largest Contentful Paint (ms)", "In PageSpeed's lab.")
    psi_tbt_ms: int | None = column("Total Blocking Time (ms)", "In PageSpeed's lab.")
    psi_fcp_ms: int | None = column("First Contentful Paint (ms)", "In PageSpeed's lab.")
    psi_speed_index_ms: int | None = column("Speed Index (ms)", "In PageSpeed's lab.")
    psi_ttfb_ms: int | None = column("Server Response (ms)", "In PageSpeed's lab.")
    psi_dom_size: int | None = column("DOM Size", "In elements.")
    psi_bytes: int | None = column("Byte Weight", "Of all that the page loaded.")
    psi_cls: float | None = column("Cumulative Layout Shift", "In PageSpeed's lab.")
    field_lcp_ms: int | None = column("LCP (ms, field)", "Of real visits: the 75th percentile.")
    field_inp_ms: int | None = column("INP (ms, field)", "Of real visits: the 75th percentile.")
    field_ttfb_ms: int | None = column("TTFB (ms, field)", "Of real visits: the 75th percentile.")
    field_cls: float | None = column("CLS (field)", "Of real visits: the 75th percentile.")
    field_scope: str | None = column("Field Data Of", "page or origin. Null if Google has none.")
    lighthouse_version: str | None = column("Lighthouse Version", "That which answered.")
    audits: tuple[Audit, ...] = ()
    """Those that have a score."""


@fact(version=1, group="Search Console", stage=Stage.ANALYSIS)
class Search:
    gsc_clicks: int = column("Clicks", "In 90 days. Null for a URL that Google does not list.")
    gsc_impressions: int = column("Impressions", "In 90 days.")
    gsc_ctr: float | None = column("Click-Through Rate", "From 0 to 1.")
    gsc_position: float | None = column("Average Position", "Weighed by impressions.")
    gsc_clicks_before: int | None = column("Clicks Before", "In the 90 days before those.")


@fact(version=1, group="Search Console", stage=Stage.PROVIDER)
class Inspection:
    index_verdict: str = column("Index Verdict", "Google's: PASS, NEUTRAL or FAIL.")
    index_coverage: str | None = column("Index Coverage", "In Google's words.")
    google_canonical: str | None = column("Google's Canonical", "The one that Google chose.")
    google_crawled_at: str | None = column("Last Crawled by Google", "In UTC.")
    user_canonical: str | None
    robots_state: str | None
    rich_verdict: str | None
    amp_verdict: str | None
    mobile_verdict: str | None


@fact(version=1, group="Analytics", stage=Stage.ANALYSIS)
class Visits:
    ga_sessions: int = column("Sessions", "That saw the page, in 90 days.")
    ga_users: int = column("Users", "In 90 days.")
    ga_views: int = column("Views", "In 90 days. Null for a page that GA4 does not list.")
    ga_bounce_rate: float | None = column("Bounce Rate", "From 0 to 1.")
    ga_duration_s: float | None = column("Session Duration (s)", "The mean.")
    ga_key_events: float = column("Key Events", "In 90 days.")
    ga_landings: int | None = column("Landing Sessions", "That began here.")
    ga_organic_landings: int | None = column("Organic Landing Sessions", "From organic search.")
    ga_caveat: str | None = column("Analytics Caveat", "sampled, thresholded or condensed.")


@fact(version=1, group="AI", stage=Stage.PROVIDER)
class Decisions:
    search_intent: str | None = column("Search Intent", "Inferred by Jev. Null if undecided.")
    page_kind: str | None = column("Page Kind", "Inferred by Jev. Null if undecided.")
    jev_soft_404: float | None = column("Soft 404 Probability", "Inferred by Jev.")
    jev_unsatisfying: float | None = column("Unsatisfying Probability", "Inferred by Jev.")
    jev_furniture: float | None = column("Only Furniture Probability", "Inferred by Jev.")
    jev_intent_confidence: float | None = column("Search Intent Confidence", "From 0 to 1.")
    jev_kind_confidence: float | None = column("Page Kind Confidence", "From 0 to 1.")
    jev_undecided: tuple[str, ...] = column("Jev Undecided", "The questions that changed nothing.")
    jev_model: str = column("Jev Model", "The version that answered.")
    affirmed: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()


@fact(version=1, group="AI", stage=Stage.PROVIDER)
class Inferred:
    ai_intent: str | None = column("Intent (inferred)", "By the language model.")
    ai_sentiment: str | None = column("Sentiment (inferred)", "By the language model.")
    ai_language: str | None = column("Language (inferred)", "Of the text, by the language model.")
    ai_alt_texts: tuple[str, ...] = column(
        "Suggested Alt Texts", "From an image's name and its page. The model does not see it."
    )
    ai_answer: str | None = column("Prompt Answer (inferred)", "The reply to --llm-prompt.")
    ai_model: str = column("Language Model", "That which answered.")
    language_confidence: float | None = None


class Related(NamedTuple):
    address: str
    similarity: float


@fact(version=1, group="AI", stage=Stage.PROVIDER)
class Semantics:
    most_similar_page: str | None = column("Most Similar Page", "By embeddings.")
    semantic_similarity: float | None = column("Semantic Similarity", "The cosine with that page.")
    site_similarity: float | None = column(
        "Site Similarity", "The cosine with the other pages' mean. It takes ten pages."
    )
    unlinked: tuple[Related, ...] = ()


@fact(version=1, group="Annotations", stage=Stage.PROVIDER)
class AmpFaults:
    amp_faults: tuple[str, ...] = column("AMP Validator Faults", "By --amp-validator.")


FROM_PROVIDERS = {
    "psi": PageSpeed,
    "gsc": Search,
    "inspection": Inspection,
    "ga": Visits,
    "jev": Decisions,
    "llm": Inferred,
    "embedding": Semantics,
    "amp": AmpFaults,
}
