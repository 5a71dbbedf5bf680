"""Facts that take the whole crawl to work out."""

from superspider.facts.registry import column, fact


@fact(version=1, group="Redirects")
class Chain:
    final_url: str | None = column("Final URL", "Where the chain ends. Null for a loop.")
    final_status_code: int | None = column("Final Status Code", "The status there.")
    redirect_hops: int = column("Redirect Hops", "Hops until the end, or until the loop closes.")
    redirect_loop: bool = column("Redirect Loop", "The chain returns to one of its URLs.")
    redirect_chain: tuple[str, ...] = column("Redirect Chain", "The hops, at most 20.")
    final_id: int | None = None


@fact(version=1, group="Graph")
class Graph:
    crawl_depth: int | None = column(
        "Crawl Depth", "Fewest links from the start URL; a redirect is free. Null with no path."
    )
    inlinks: int = column("Inlinks", "Links from other pages.")
    unique_inlinks: int = column("Unique Inlinks", "Distinct other pages that link here.")
    used_by: int = column("Used By", "Distinct pages that load it as a resource.")
    link_score: float | None = column(
        "Link Score",
        "100 × Σ 1/(1 + source depth) / max, over unique followed inlinks. Site crawls only.",
    )


@fact(version=1, group="Sitemaps")
class Listing:
    in_sitemap: bool = column(
        "In Sitemap", "Listed as a page in a sitemap. Null if not every sitemap was read."
    )


@fact(version=1, group="Content")
class Family:
    """Pages that may rightly share a title: one paginated series, or regional variants."""

    family_id: int
