"""Facts that take a browser, and those on accessibility."""

from typing import NamedTuple

from superspider.model.facts.registry import column, fact

RENDERED_ONLY = "rendered-only"
"""Added to the rel of a link that only a script made."""


@fact(version=1, group="JavaScript")
class RenderAttempt:
    render_error: str | None = column("Render Error", "Why rendering failed. Raw facts then stand.")
    render_ms: int = column("Render Time (ms)", "Waits included. It is no part of response time.")


@fact(version=1, group="JavaScript")
class Rendering:
    """The page before and after its scripts. Every other fact is of the effective page."""

    rendered_title: str | None = column("Rendered Title", "After scripts.")
    rendered_meta_description: str | None = column("Rendered Meta Description", "After scripts.")
    rendered_h1: str | None = column("Rendered H1", "After scripts.")
    rendered_word_count: int = column("Rendered Word Count", "After scripts.")
    raw_title: str | None = column("Raw Title", "As the server sent it.")
    raw_meta_description: str | None = column("Raw Meta Description", "As the server sent it.")
    raw_h1: str | None = column("Raw H1", "As the server sent it.")
    raw_word_count: int = column("Raw Word Count", "As the server sent it.")
    raw_canonical: str | None = column("Raw Canonical", "As the server sent it.")
    script_text_percent: int = column(
        "Text From Scripts (%)", "Of the words, those not in the raw."
    )
    script_links: int = column("Links From Scripts", "Distinct targets that the raw does not link.")
    rendered_canonical: str | None
    noindexes: tuple[bool, ...]
    """Raw, then rendered; as are the next three."""
    nofollows: tuple[bool, ...]
    hreflangs: tuple[str, ...]
    has_amphtml: tuple[bool, ...]
    added_types: tuple[str, ...]
    raw_text_hash: str
    differs: bool


class Message(NamedTuple):
    level: str
    """error, warning, info, or browser for what the browser itself reports."""
    text: str
    script: str
    script_line: int | None


@fact(version=1, group="JavaScript")
class Console:
    console_errors: int = column("Console Errors", "Uncaught exceptions and logged errors.")
    console_warnings: int = column("Console Warnings", "Logged by scripts.")
    console_infos: int = column("Console Infos", "Other messages of scripts.")
    browser_issues: int = column("Browser Issues", "On deprecations, cookies, CORS and policies.")
    mixed_content_requests: int = column("Mixed Content Requests", "As the browser reports them.")
    messages: tuple[Message, ...] = ()


class Load(NamedTuple):
    address: str
    type: str
    status_code: int | None
    bytes: int | None
    ms: int | None
    problem: str | None
    """Why it failed, or was not fetched."""
    withheld: bool
    """We chose not to fetch it."""
    googlebot_allowed: bool


@fact(version=1, group="JavaScript")
class Traffic:
    render_requests: int = column("Render Requests", "Made while rendering.")
    render_requests_failed: int = column("Render Requests Failed", "No answer, 4xx or 5xx.")
    render_requests_withheld: int = column(
        "Render Requests Withheld", "Those that we did not make."
    )
    render_bytes: int = column("Render Bytes", "Transferred for the page and all that it loaded.")
    csp_weaknesses: tuple[str, ...] = column(
        "CSP Weaknesses", "How the header's policy lets an injected script run.", "Security"
    )
    loads: tuple[Load, ...] = ()


@fact(version=1, group="Web Vitals")
class Vitals:
    lab_lcp_ms: int | None = column("LCP (ms, lab)", "Largest contentful paint. Null with none.")
    lab_cls: float = column("CLS (lab)", "Cumulative layout shift, with no scrolling.")
    lab_fcp_ms: int | None = column("FCP (ms, lab)", "First contentful paint. Null with none.")
    lab_ttfb_ms: int | None = column("TTFB (ms, lab)", "Of the plain fetch.")
    lab_tbt_ms: int = column("TBT (ms, lab)", "Total blocking time after the first paint.")
    lab_inp_ms: int | None = column("INP (ms, lab)", "Of a press of Shift. Null if not measured.")


class Oversized(NamedTuple):
    image: str
    natural: str
    shown: str
    spare_kb: int


@fact(version=1, group="Images")
class Layout:
    oversized: tuple[Oversized, ...]
    backgrounds: tuple[str, ...]
    lazy_lcp: str | None
    offscreen_links: tuple[str, ...]
    """One for each foreign host."""
    unseen_prices: tuple[str, ...]


@fact(version=1, group="Mobile")
class Phone:
    mobile_overflow_px: int = column("Mobile Overflow (px)", "How much wider than a 375 px screen.")
    small_tap_targets: int = column("Small Tap Targets", "Under 24 px, and crowding a neighbour.")
    small_text_percent: int = column("Small Text (%)", "Of the visible text, that under 12 px.")
    mobile_word_count: int = column("Mobile Word Count", "Rendered as a phone.")
    tap_targets: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    """What it lacks of the desktop page, or says differently."""


class Violation(NamedTuple):
    rule: str
    impact: str
    wcag: str
    selector: str
    line: int | None


@fact(version=1, group="Accessibility")
class Accessibility:
    accessibility_violations: int = column("Accessibility Violations", "Elements at fault.")
    accessibility_engine: str = column("Accessibility Engine", "axe-core and its version, or html.")
    violations: tuple[Violation, ...] = ()
    undecided: tuple[str, ...] = ()
    """The rules that need a person's eye."""


FROM_A_RENDER = (Rendering, Console, Traffic, Vitals, Layout)
HTML_ENGINE = "html checks, without a browser"
