"""Every setting. Options, `-a` arguments, config keys and their docs all derive from here."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from superspider.inputs.config import values
from superspider.inputs.config.custom import Assertion, Extractor, Mute, Search, Segment
from superspider.inputs.config.field_types import (
    BaseUrl,
    Chat,
    Colour,
    Cookies,
    Device,
    Embedder,
    Energy,
    Format,
    Gravity,
    Headers,
    Hosts,
    LlmColumns,
    Login,
    Names,
    OneLine,
    Overrides,
    Patterns,
    Property,
    PropertyId,
    Proxy,
    Records,
    Rewrites,
    Selector,
    Severities,
    Share,
    UserAgent,
    UserPath,
)
from superspider.inputs.config.option import Effect, Group, Option, setting
from superspider.model.robots.bots import USER_AGENTS
from superspider.model.version import VERSION

MB = 1024 * 1024
FROM_THE_ENVIRONMENT = "env"
_PAGE_FACTS = Effect.MEASURING | Effect.EXTRACTION


def _outside(
    default: Any, help: str, metavar: str | None = None, *aliases: str, **bounds: Any
) -> Any:
    return setting(default, Group.PROVIDERS, help, metavar, *aliases, **bounds)


def _threshold(default: float, help: str) -> Any:
    return setting(default, Group.THRESHOLDS, help, "N", ge=0)


class Config(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        hide_input_in_errors=True,
    )

    all: bool = setting(
        False, Group.SHORTCUTS, "Every report, the sitemaps, --carbon and --accessibility."
    )
    xlsx: bool = setting(False, Group.SHORTCUTS, "All the chosen reports in one workbook.")

    output: UserPath | None = setting(
        None, Group.OUTPUT, "Folder for the results, instead of reports/<host>/<time>.", "DIR"
    )
    overwrite: bool = setting(
        False, Group.OUTPUT, "Replace a crawl in the folder, and files that you wrote or edited."
    )
    project_name: str | None = setting(None, Group.OUTPUT, "A name for the crawl.", "NAME")
    save_crawl: bool = setting(True, Group.OUTPUT, "Keep crawl.db after a finished crawl.")
    store_html: bool = setting(False, Group.OUTPUT, "Keep each page's source in crawl.db.")
    quiet: bool = setting(False, Group.OUTPUT, "Print errors only.")

    save_report: Names = setting((), Group.EXPORT, "Also write these reports.", "A,B")
    save_all_reports: bool = setting(False, Group.EXPORT, "Write every report.")
    export_format: Format = setting(
        "csv", Group.EXPORT, "csv, json, xlsx or parquet.", "FORMAT", "format"
    )
    export_tabs: Names = setting(
        (), Group.EXPORT, "Write the rows of these filters.", "TAB:FILTER,..."
    )
    export_custom_summary: Names = setting(
        (), Group.EXPORT, "Write every URL with only these columns.", "KEY,..."
    )
    consolidate_spreadsheets: bool = setting(
        False, Group.EXPORT, "Write one workbook with a sheet for each report."
    )
    create_sitemap: bool = setting(False, Group.EXPORT, "Write a sitemap of the indexable pages.")
    create_images_sitemap: bool = setting(
        False, Group.EXPORT, "Write a sitemap of the indexable pages and their images."
    )
    create_hreflang_sitemap: bool = setting(
        False, Group.EXPORT, "Write a sitemap of the indexable pages and their hreflang alternates."
    )

    report_logo: UserPath | None = setting(
        None, Group.CLIENT, "Your logo: a PNG, JPEG, GIF, WebP or SVG file of up to 2 MB.", "FILE"
    )
    report_colour: Colour = setting("#2b53c9", Group.CLIENT, "Your colour.", "#RRGGBB")
    report_author: OneLine | None = setting(None, Group.CLIENT, "Who prepared the report.", "NAME")
    report_summary: str | None = setting(
        None, Group.CLIENT, "Your own summary. A blank line starts a paragraph.", "TEXT"
    )
    report_tickets: Names | None = setting(
        None,
        Group.CLIENT,
        "The ids of the plan's tickets to show, in this order. By default, the first ten.",
        "ID,...",
    )

    include: Patterns = setting(
        (), Group.SCOPE, "Crawl only the site's pages whose address matches.", "REGEX"
    )
    exclude: Patterns = setting(
        (), Group.SCOPE, "Skip any address that matches. Wins over include.", "REGEX"
    )
    crawl_all_subdomains: bool = setting(
        False, Group.SCOPE, "Treat every subdomain as part of the site.", None, "subdomains"
    )
    no_external: bool = setting(False, Group.SCOPE, "Contact no host outside the site.")
    crawl_images: bool = setting(True, Group.SCOPE, "Check images.")
    check_links: bool = setting(
        False, Group.SCOPE, "In a list, page or sitemap crawl, also fetch what the pages point to."
    )
    strip_param: Names = setting(
        (),
        Group.SCOPE,
        "Drop these parameters from the site's links. * is a wildcard.",
        "NAME",
        effect=Effect.REACH | Effect.EXTRACTION,
    )
    rewrite: Rewrites = setting(
        (),
        Group.SCOPE,
        "Rewrite the site's links before they are queued. \\1 in the replacement is a group.",
        "'REGEX REPLACEMENT'",
        effect=Effect.REACH | Effect.EXTRACTION,
    )
    skip_nofollow: bool = setting(
        False, Group.SCOPE, "Do not follow nofollow links, as Google mostly does not."
    )
    internal_host: Hosts = setting(
        (), Group.SCOPE, "Treat this host, such as a CDN's, as part of the site.", "HOST"
    )
    ignore_robots: bool = setting(False, Group.SCOPE, "Fetch what the site's robots.txt forbids.")
    robots_file: UserPath | None = setting(
        None, Group.SCOPE, "Use this file in place of the site's robots.txt.", "FILE"
    )
    url_column: str | None = setting(
        None,
        Group.SCOPE,
        "The header or number of the column that holds a list's URLs.",
        "COLUMN",
        effect=Effect.NONE,
    )
    old_column: str | None = setting(
        None,
        Group.SCOPE,
        "The header or number of the column that holds a redirect map's old URLs.",
        "COLUMN",
        effect=Effect.NONE,
    )
    new_column: str | None = setting(
        None,
        Group.SCOPE,
        "The header or number of the column that holds a redirect map's new URLs.",
        "COLUMN",
        effect=Effect.NONE,
    )
    base_url: BaseUrl | None = setting(
        None,
        Group.SCOPE,
        "The address at which a folder will be deployed, or the site that a redirect"
        " map's paths belong to.",
        "URL",
        effect=Effect.NONE,
    )
    list_encoding: str | None = setting(
        None,
        Group.SCOPE,
        "The list's encoding, such as windows-1251. By default it is detected.",
        "NAME",
        effect=Effect.NONE,
    )

    max_urls: int = setting(
        100_000,
        Group.LIMITS,
        "Fetch this many of the site's URLs, and as many external ones. 0 lifts the limit.",
        "N",
        ge=0,
    )
    max_depth: int | None = setting(
        None, Group.LIMITS, "Follow this many links from the start URL.", "N", ge=0
    )
    max_urls_per_depth: int | None = setting(
        None, Group.LIMITS, "Fetch this many pages at each depth.", "N", ge=1
    )
    max_folder_depth: int | None = setting(
        None, Group.LIMITS, "Skip pages whose path has more folders than this.", "N", ge=0
    )
    max_query_params: int | None = setting(
        None, Group.LIMITS, "Skip pages with more query parameters than this.", "N", ge=0
    )
    max_url_length: int = setting(
        10_000, Group.LIMITS, "Skip addresses with more characters than this.", "N", ge=1
    )
    max_page_bytes: int = setting(
        10 * MB,
        Group.LIMITS,
        "Read at most this many bytes of a page.",
        "N",
        ge=1,
        effect=Effect.REACH | Effect.EXTRACTION,
    )
    max_pdf_bytes: int = setting(
        100 * MB,
        Group.LIMITS,
        "Read the metadata of PDFs up to this size.",
        "N",
        ge=0,
        effect=Effect.REACH | Effect.EXTRACTION,
    )
    max_links_per_url: int = setting(
        10_000,
        Group.LIMITS,
        "Keep this many links of a page, and as many resources.",
        "N",
        ge=1,
        effect=Effect.REACH | Effect.EXTRACTION,
    )
    max_redirects: int = setting(
        10, Group.LIMITS, "Follow a redirect chain for at most this many hops.", "N", ge=0
    )
    max_urls_per_pattern: int = setting(
        1000,
        Group.LIMITS,
        "Fetch this many URLs of a pattern that only repeats itself. 0 lifts the cap.",
        "N",
        ge=0,
    )

    max_workers: int = setting(
        5, Group.REQUESTS, "Connections to the site.", "N", "concurrency", ge=1, le=500
    )
    rate: Annotated[float | Literal["auto"], BeforeValidator(values.rate)] | None = setting(
        None,
        Group.REQUESTS,
        "Requests a second to the site: 10, or no limit on loopback. 0 lifts the limit."
        " With auto, as many as the server takes without slowing down.",
        "N",
    )
    timeout: float = setting(
        30, Group.REQUESTS, "The longest that a whole request may take.", "SECONDS", gt=0
    )
    outage_wait: float = setting(
        120,
        Group.REQUESTS,
        "How long to wait for a site that has gone away or shut us out, before the crawl stops.",
        "SECONDS",
        ge=0,
    )
    user_agent: UserAgent = setting(
        f"SuperSpider/{VERSION}",
        Group.REQUESTS,
        f"The User-Agent header, or one of {', '.join(USER_AGENTS)}.",
        "TEXT",
        effect=Effect.MEASURING,
    )
    header: Headers = setting((), Group.REQUESTS, "Send a header.", "'NAME: VALUE'", repr=False)
    cookie: Cookies = setting((), Group.REQUESTS, "Send a cookie.", "NAME=VALUE", repr=False)
    auth: Login | None = setting(
        None, Group.REQUESTS, "Log in with HTTP Basic.", "USER:PASSWORD", repr=False
    )
    storage_state: UserPath | None = setting(
        None,
        Group.REQUESTS,
        "Log in with a saved session: Playwright's storage state, or exported cookies.",
        "FILE",
    )
    credential_host: Hosts = setting(
        (), Group.REQUESTS, "Also send the login, cookies and headers to this host.", "HOST"
    )
    credentials_from_env: bool = setting(
        False,
        Group.REQUESTS,
        "Read SUPERSPIDER_AUTH, SUPERSPIDER_COOKIE, SUPERSPIDER_HEADER and SUPERSPIDER_PROXY.",
    )
    proxy: Proxy | None = setting(None, Group.REQUESTS, "Use an HTTP proxy.", "URL", repr=False)
    resolve: Overrides = setting((), Group.REQUESTS, "Reach a host at this address.", "HOST:IP")
    insecure: bool = setting(False, Group.REQUESTS, "Do not verify certificates.")
    staging: bool = setting(
        False,
        Group.REQUESTS,
        "Crawl and audit pages that robots.txt or noindex hide on purpose.",
        effect=Effect.REACH,
    )

    structured_data: bool = setting(
        True, Group.MODULES, "Read and check structured data.", effect=_PAGE_FACTS
    )
    content_selector: Selector | None = setting(
        None,
        Group.MODULES,
        "The elements that hold a page's own content. A page without them is read as usual.",
        "CSS",
        effect=_PAGE_FACTS,
    )
    content_exclude: Selector | None = setting(
        None, Group.MODULES, "Elements to leave out of the main text.", "CSS", effect=_PAGE_FACTS
    )
    mobile_parity: bool = setting(
        False,
        Group.MODULES,
        "Fetch each indexable page again as a phone, and compare.",
        effect=Effect.MEASURING,
    )
    carbon: bool = setting(False, Group.MODULES, "Estimate each page's emissions per view.")
    green_hosting: bool = setting(
        False, Group.MODULES, "The site's data centre runs on renewables."
    )
    carbon_operational_kwh: Energy = setting(
        (0.055, 0.059, 0.080),
        Group.MODULES,
        "kWh per GB in the data centre, network and device.",
        "A,B,C",
    )
    carbon_embodied_kwh: Energy = setting(
        (0.012, 0.013, 0.081),
        Group.MODULES,
        "kWh per GB for making the equipment: data centre, network and device.",
        "A,B,C",
    )
    carbon_grid_intensity: float = setting(494, Group.MODULES, "Grams of CO2 per kWh.", "N", ge=0)
    word_list: UserPath | None = setting(
        None,
        Group.MODULES,
        "Check spelling against a list of words, or a Hunspell .dic file.",
        "FILE",
    )
    word_list_language: str | None = setting(
        None,
        Group.MODULES,
        "The word list's language. By default, the one in a Hunspell file's name, or else"
        " the site's commonest.",
        "CODE",
    )
    ignore_words: Names = setting((), Group.MODULES, "Spellings to accept.", "A,B")

    render: bool = setting(
        False, Group.RENDERING, "Run each page's scripts in Chromium.", effect=_PAGE_FACTS
    )
    render_auto: bool = setting(
        False, Group.RENDERING, "Render only the templates that scripts change.", effect=_PAGE_FACTS
    )
    render_mobile: bool = setting(
        False, Group.RENDERING, "Render each page as a phone too.", effect=_PAGE_FACTS
    )
    screenshots: bool = setting(
        False,
        Group.RENDERING,
        "Keep a desktop and a phone screenshot of each page.",
        effect=_PAGE_FACTS,
    )
    screenshots_full_page: bool = setting(
        False, Group.RENDERING, "Take screenshots of the whole page, not only of the first screen."
    )
    accessibility: bool = setting(
        False,
        Group.RENDERING,
        "Check with axe-core when rendering, else with checks on the HTML.",
        effect=_PAGE_FACTS,
    )
    render_wait: int = setting(
        500,
        Group.RENDERING,
        "How long to wait for scripts after a page has loaded.",
        "MS",
        ge=0,
        le=60_000,
    )
    render_timeout: float = setting(
        30, Group.RENDERING, "The longest that rendering one page may take.", "SECONDS", gt=0
    )
    render_tabs: int = setting(5, Group.RENDERING, "Pages rendered at once.", "N", ge=1, le=64)
    chromium: UserPath | None = setting(
        None,
        Group.RENDERING,
        "The browser to render with. By default, one on the PATH, or else Playwright's own.",
        "FILE",
    )
    allow_post: Patterns = setting(
        (),
        Group.RENDERING,
        "With a login, let a page's scripts POST to addresses that match.",
        "REGEX",
    )

    page_speed: OneLine | None = _outside(
        None,
        "Run PageSpeed Insights with this key, or with env for PAGESPEED_API_KEY.",
        "KEY",
        effect=Effect.MEASURING,
    )
    page_speed_max_urls: int = _outside(
        50, "How many pages to run PageSpeed Insights on.", "N", ge=1
    )
    page_speed_strategy: Device = _outside("mobile", "mobile or desktop.", "DEVICE")
    search_console: Property | None = _outside(
        None,
        "Read this Search Console property: https://example.com/ or sc-domain:example.com.",
        "PROPERTY",
        effect=Effect.MEASURING,
    )
    search_console_file: UserPath | None = _outside(
        None, "Read an export from Search Console's web interface: CSV, XLSX or zip.", "FILE"
    )
    inspect_urls: int = _outside(0, "Inspect this many pages of the property.", "N", ge=0, le=2000)
    ga4: PropertyId | None = _outside(
        None, "Read the GA4 property with this number.", "ID", effect=Effect.MEASURING
    )
    google_credentials: UserPath | None = _outside(
        None, "A service account's key, in place of GOOGLE_ACCESS_TOKEN.", "FILE"
    )
    jev: bool = _outside(
        False,
        "Ask Jev, TypeSafe's decision model, five questions about each page's text.",
        effect=Effect.MEASURING,
    )
    jev_model: OneLine = _outside(
        "jev-latest", "The version of Jev to use.", "NAME", effect=Effect.MEASURING
    )
    jev_max_urls: int = _outside(500, "Pages to send to Jev.", "N", ge=1)
    jev_questions: UserPath | None = _outside(
        None, "Your own questions for Jev, with their thresholds.", "FILE"
    )
    llm: Chat | None = _outside(
        None,
        "Send each page's text to openai, anthropic, gemini or ollama.",
        "PROVIDER",
        effect=Effect.MEASURING,
    )
    llm_model: OneLine | None = _outside(
        None, "The model to use. By default, a small one of that provider's.", "NAME"
    )
    llm_columns: LlmColumns = _outside(
        ("intent", "sentiment", "language", "alt_text"),
        "The columns that the language model fills.",
        "A,B",
    )
    llm_prompt: str | None = _outside(None, "Your own question about each page.", "TEXT")
    llm_max_calls: int = _outside(100, "Pages to send to the model, one call each.", "N", ge=1)
    embeddings: Embedder | None = _outside(
        None,
        "Compare pages by meaning: local, openai, gemini or ollama.",
        "PROVIDER",
        effect=Effect.MEASURING,
    )
    embeddings_model: OneLine | None = _outside(
        None, "The model to use. By default, a small one of that provider's.", "NAME"
    )
    embeddings_max_urls: int = _outside(2000, "How many pages to compare by meaning.", "N", ge=1)
    amp_validator: UserPath | None = _outside(
        None, "Run amphtml-validator on AMP pages.", "PROGRAM"
    )
    provider_timeout: float = _outside(
        90, "The longest that one call to a service may take.", "SECONDS", gt=0
    )

    redis: OneLine | None = setting(
        None, Group.CLUSTER, "Lease the URLs to workers through this Redis.", "URL"
    )
    scrapyd: Names = setting(
        (), Group.CLUSTER, "Start the crawl's workers on these scrapyd nodes.", "URL,URL"
    )
    workers_per_node: int = setting(
        1, Group.CLUSTER, "How many workers to start on each scrapyd node.", "N", ge=1, le=64
    )

    baseline: str | None = setting(
        None,
        Group.CHANGE,
        "An earlier crawl to compare with, or last for the site's newest.",
        "CRAWL",
    )
    map_host: Names = setting(
        (),
        Group.CHANGE,
        "Treat a host of the baseline as a host of this crawl, such as staging as live.",
        "OLD=NEW",
    )
    map: UserPath | None = setting(
        None, Group.CHANGE, "A redirect map that says where the baseline's pages went.", "FILE"
    )
    incremental: bool = setting(
        False, Group.CHANGE, "Reuse what has not changed since the baseline, or the last crawl."
    )
    trust_304: bool = setting(
        True,
        Group.CHANGE,
        "In an incremental crawl, accept a 304 for a page while a sample fetched in full agrees.",
    )
    fail_on: Gravity | None = setting(
        None,
        Group.CHANGE,
        "Exit with 1 on a finding this severe: error, warning or opportunity. With a baseline,"
        " only on a new one.",
        "SEVERITY",
    )

    segments: Annotated[tuple[Segment, ...], Records] = setting(
        (), Group.CUSTOM, "Named parts of the site.", "JSON"
    )
    custom_extractors: Annotated[tuple[Extractor, ...], Records] = setting(
        (),
        Group.CUSTOM,
        "CSS, XPath or regex extractors, each a column.",
        "JSON",
        effect=_PAGE_FACTS,
    )
    custom_searches: Annotated[tuple[Search, ...], Records] = setting(
        (),
        Group.CUSTOM,
        "Patterns to count on each page, each a column.",
        "JSON",
        effect=_PAGE_FACTS,
    )
    custom_assertions: Annotated[tuple[Assertion, ...], Records] = setting(
        (), Group.CUSTOM, "What a column must hold.", "JSON"
    )

    enable: Names = setting(
        (), Group.RULES, "Run these rules, which are off by default.", "CODE,..."
    )
    disable: Names = setting((), Group.RULES, "Do not run these rules.", "CODE,...")
    severity: Severities = setting(
        (), Group.RULES, "Give a rule another severity.", "CODE=SEVERITY"
    )
    mute: Annotated[tuple[Mute, ...], BeforeValidator(values.mutes)] = setting(
        (), Group.RULES, "Set a rule's findings aside on matching URLs.", "'CODE REGEX REASON'"
    )
    staging_hosts: Hosts = setting((), Group.RULES, "Hosts that a live site must not name.", "HOST")

    title_max_chars: int = _threshold(60, "Longest title.")
    title_min_chars: int = _threshold(30, "Shortest title.")
    title_max_pixels: int = _threshold(561, "Widest title.")
    title_min_pixels: int = _threshold(200, "Narrowest title.")
    title_max_word_repeats: int = _threshold(2, "Most uses of one word in a title.")
    meta_description_max_chars: int = _threshold(155, "Longest description.")
    meta_description_min_chars: int = _threshold(70, "Shortest description.")
    meta_description_max_pixels: int = _threshold(985, "Widest description.")
    meta_description_min_pixels: int = _threshold(400, "Narrowest description.")
    h1_max_chars: int = _threshold(70, "Longest H1.")
    home_redirects_min_paths: int = _threshold(
        10, "Warn when this many URLs redirect to the home page."
    )
    canonical_min_similarity: int = _threshold(
        50,
        "Least share of its text, in per cent, that a page should have in common with its"
        " canonical.",
    )
    h2_max_chars: int = _threshold(70, "Longest H2.")
    h2_needed_words: int = _threshold(300, "Words above which a page needs an H2.")
    alt_max_chars: int = _threshold(100, "Longest alt text.")
    image_max_kb: int = _threshold(100, "Largest image.")
    social_image_max_kb: int = _threshold(5120, "Largest sharing image.")
    low_content_word_count: int = _threshold(200, "Fewest words of main text.")
    no_content_word_count: int = _threshold(
        10, "A page with fewer words than this has no main content."
    )
    text_shrank_percent: int = _threshold(
        50, "Largest share of its words, in per cent, that a page may lose since the baseline."
    )
    text_shrank_min_words: int = _threshold(
        200, "A loss of text is reported only on pages that had this many words."
    )
    soft_404_max_words: int = _threshold(
        300, "A page with this many words is never taken for a soft 404."
    )
    near_duplicates_threshold: Share = setting(
        0.9, Group.THRESHOLDS, "Similarity of near duplicates, from 0.5 to 1, or 50 to 100.", "N"
    )
    semantic_similarity_threshold: float = _threshold(
        0.95, "Two pages say the same if their embeddings have at least this cosine."
    )
    off_topic_threshold: float = _threshold(
        0.4, "A page is off topic if its embedding's cosine with the site's mean is under this."
    )
    difficult_reading_ease: int = _threshold(50, "Flesch score under which text is difficult.")
    very_difficult_reading_ease: int = _threshold(
        30, "Flesch score under which text is very difficult."
    )
    slow_response_ms: int = _threshold(1000, "Longest wait for a page's first byte.")
    compress_above_kb: int = _threshold(2, "Largest text that may go uncompressed.")
    cache_min_days: int = _threshold(7, "Shortest cache lifetime of an asset.")
    certificate_min_days: int = _threshold(14, "Fewest days left on a certificate.")
    noindex_max_percent: int = _threshold(80, "Largest share of noindexed pages.")
    googlebot_max_waste_percent: int = _threshold(
        30, "Largest share of Googlebot's requests for variants, redirects, errors and noindex."
    )
    url_max_chars: int = _threshold(115, "Longest URL.")
    url_max_parameters: int = _threshold(3, "Most query parameters.")
    facet_max_variants: int = _threshold(100, "Most filter combinations of one path.")
    dom_max_elements: int = _threshold(1400, "Most elements in a page.")
    dom_max_depth: int = _threshold(32, "Deepest nesting of a page's elements.")
    high_crawl_depth: int = _threshold(3, "Most clicks from the start URL.")
    max_internal_outlinks: int = _threshold(1000, "Most internal links on a page.")
    max_external_outlinks: int = _threshold(10, "Most distinct external links in the main text.")

    @property
    def obeys_robots(self) -> bool:
        return not (self.ignore_robots or (self.staging and not self.robots_file))

    @property
    def renders(self) -> bool:
        return self.render or self.render_auto or self.renders_phone

    @property
    def renders_phone(self) -> bool:
        return self.render_mobile or self.screenshots


OPTIONS: dict[str, Option] = {
    name: next(item for item in info.metadata if isinstance(item, Option))
    for name, info in Config.model_fields.items()
}


def settings_that(*effects: Effect) -> set[str]:
    """The names of those that have any of these effects."""
    return {name for name, option in OPTIONS.items() if any(e in option.effect for e in effects)}
