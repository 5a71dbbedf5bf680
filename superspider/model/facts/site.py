"""Facts that take the whole crawl to work out."""

from superspider.model.facts.registry import Stage, column, fact


@fact(version=1, group="Redirects", stage=Stage.ANALYSIS)
class Chain:
    final_url: str | None = column("Final URL", "Where the chain ends. Null for a loop.")
    final_status_code: int | None = column("Final Status Code", "The status there.")
    redirect_hops: int = column("Redirect Hops", "Hops until the end, or until the loop closes.")
    redirect_loop: bool = column("Redirect Loop", "The chain returns to one of its URLs.")
    redirect_chain: tuple[str, ...] = column("Redirect Chain", "The hops, at most 20.")
    final_id: int | None = None


@fact(version=1, group="Graph", stage=Stage.ANALYSIS)
class Graph:
    crawl_depth: int | None = column(
        "Crawl Depth", "Fewest links from the start URL; a redirect is free. Null with no path."
    )
    inlinks: int = column("Inlinks", "Links from other pages.")
    unique_inlinks: int = column("Unique Inlinks", "Distinct other pages that link here.")
    content_inlinks: int = column("Content Inlinks", "Links that are not in menus or footers.")
    used_by: int = column("Used By", "Distinct pages that load it as a resource.")
    internal_outlinks: int | None = column("Internal Outlinks", "Links to the site's other URLs.")
    external_outlinks: int | None = column("External Outlinks", "Links to other sites.")
    unique_external_outlinks: int | None = column("Unique External Outlinks", "Distinct ones.")
    link_score: float | None = column(
        "Link Score",
        "100 × Σ 1/(1 + source depth) / max, over unique followed inlinks. Site crawls only.",
        group="Link Metrics",
    )
    pagerank: float | None = column(
        "PageRank",
        "Over followed internal links, through redirects, with damping 0.85. It sums to 1.",
        group="Link Metrics",
    )
    linking_pages: int = column(
        "Linking Pages", "Distinct pages that link here, also by a redirect.", group="Link Metrics"
    )
    following_pages: int = column(
        "Following Pages", "Those of them with a followed link.", group="Link Metrics"
    )
    nofollowing_pages: int = column(
        "Nofollowing Pages", "Those of them with a link that is not.", group="Link Metrics"
    )
    indexable_linking_pages: int = column(
        "Indexable Linking Pages", "Those not known to be non-indexable.", group="Link Metrics"
    )
    content_external_outlinks: int = 0
    parent_id: int | None = None
    """The step before it on a shortest path from the start URL."""


@fact(version=1, group="Sitemaps", stage=Stage.ANALYSIS)
class Listing:
    in_sitemap: bool = column(
        "In Sitemap", "Listed as a page in a sitemap. Null if not every sitemap was read."
    )
    sitemap_url: str | None = column("Sitemap", "The first that lists it.")
    sitemap_lastmod: str | None = column("Sitemap Lastmod", "As that one writes it.")
    sitemap_entries: int = column("Sitemap Entries", "How often it is listed.")


@fact(version=1, group="Content", stage=Stage.ANALYSIS)
class Family:
    """Pages that may rightly share a title: one paginated series, or regional variants."""

    family_id: int


@fact(version=1, group="Annotations", stage=Stage.ANALYSIS)
class Paging:
    page_number: int | None = column("Page Number", "The page number in its URL.")
    series: str | None
    """Its address without the page number."""
    is_later: bool
    first_id: int | None
    next_loops: bool


@fact(version=1, group="Content", stage=Stage.ANALYSIS)
class Duplicates:
    """Only an indexable page has this fact."""

    exact_duplicates: int = column("Exact Duplicates", "Other indexable pages with its content.")
    near_duplicates: int = column("Near Duplicates", "Pages with other text in its cluster.")
    duplicate_cluster: str | None = column("Duplicate Cluster", "The cluster's first address.")
    closest_match: str | None = column("Closest Match", "The most similar page that was verified.")
    closest_similarity: float | None = column(
        "Closest Similarity (%)", "Jaccard's index over runs of three words."
    )


@fact(version=1, group="Content", stage=Stage.ANALYSIS)
class Spelling:
    spelling_error_count: int = column("Spelling Errors", "Distinct words that --word-list lacks.")
    misspelt_words: tuple[str, ...] = column("Misspelt Words", "The first 50 of them.")


@fact(version=1, group="Carbon", stage=Stage.ANALYSIS)
class Carbon:
    page_weight_bytes: int = column(
        "Page Weight (bytes)", "Transferred for the page and what its markup loads. Needs --carbon."
    )
    unweighed_resources: int = column(
        "Unweighed Resources", "Resources of unknown size. With any, the figures are lower bounds."
    )
    carbon_grams: float = column("CO2 per View (g, estimated)", "Sustainable Web Design model 4.")
    carbon_rating: str = column("Carbon Rating", "From A+ to F.")


@fact(version=1, group="Annotations", stage=Stage.ANALYSIS)
class Versioning:
    hreflang_versions: int = column("Hreflang Versions", "URLs in its set, from all sources.")
    own_hreflang: str | None = column("Own Hreflang", "The code that it gives itself.")
    hreflang_sources: tuple[str, ...] = column("Hreflang Sources", "html, header and sitemap.")
    members: str = ""
    """The ids of those URLs, with commas between."""


@fact(version=1, group="Content", stage=Stage.ANALYSIS)
class Templating:
    template: str = column("Template", "The pages with its skeleton, named by their URLs.")


@fact(version=1, group="Content", stage=Stage.ANALYSIS)
class Uniqueness:
    unique_word_count: int = column(
        "Unique Word Count", "The word count, less the lines that many of the site's pages repeat."
    )


@fact(version=1, group="Indexability", stage=Stage.ANALYSIS)
class Variant:
    """A URL of a family that the site keeps out of the index, and in which no page can rank."""

    variant_of: str = column("Variant Of", "Its family in the url_variants report.")


@fact(version=1, group="Indexability", stage=Stage.ANALYSIS)
class Moved:
    """A page that the baseline had at another address."""

    moved_from: str = column("Moved From", "The address that the page had in the baseline.")
