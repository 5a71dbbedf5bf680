"""The Links tab. A link through a redirect counts for the page where it ends."""

from typing import Unpack

from superspider.model.facts.page import Outlinks
from superspider.rules.registry import (
    ERROR,
    INFO,
    OPPORTUNITY,
    WARNING,
    AboutSiteRule,
    Scope,
    Severity,
    Tab,
)
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import INDEXABLE, faulty_targets, unknown_targets

TAB = Tab(
    "links",
    "Links",
    Scope.PAGE,
    "crawl_depth inlinks unique_inlinks linking_pages internal_outlinks external_outlinks"
    " link_score pagerank indexability",
)
_GRAPH = "graph JOIN scope USING (url_id)"
_UNKNOWN = unknown_targets("link", "the target of a link", "target.internal")
_LINKS_TO = """
    CROSS JOIN urls AS target ON target.id = found.url_id AND target.internal
    CROSS JOIN links ON target_id = target.id AND kind = 'link' AND source_id <> target_id
    CROSS JOIN scope ON scope.url_id = source_id
"""


def _inlink_rule(
    code: str, filter: str, severity: Severity, where: str, **about: Unpack[AboutSiteRule]
) -> None:
    about.setdefault("needs_whole_site", True)
    about["scope"] = Scope.INDEXABLE_PAGE
    sql = f"""
        SELECT url_id, linking_pages AS pages FROM {_GRAPH} WHERE crawl_depth IS NOT 0 AND {where}
        AND NOT same_page(address, (SELECT address FROM urls WHERE id = :landing_id))
    """
    TAB.site_rule(code, filter, severity, sql=sql, **about)


_inlink_rule(
    "orphan_page",
    "orphan",
    WARNING,
    """NOT linking_pages AND NOT used_by
    AND url_id NOT IN (SELECT url_id FROM listing WHERE in_sitemap)
    AND url_id NOT IN (SELECT url_id FROM paging)
    AND url_id NOT IN (SELECT target_id FROM versions WHERE target_id <> url_id)
    AND NOT EXISTS (SELECT 1 FROM links WHERE target_id = url_id AND source_id <> url_id
                    AND kind IN ('canonical', 'amphtml', 'mobile'))""",
    title="Page has no link to it",
    why="Visitors cannot browse to it, and it gets no weight from the site.",
    fix="Link to it from a related page, or retire it.",
    says="No page links to it.",
    folds_into=("search_orphan_page", "analytics_orphan_page"),
)
_inlink_rule(
    "page_in_isolated_group",
    "isolated",
    WARNING,
    "linking_pages AND crawl_depth IS NULL",
    title="Page is linked only from unreachable pages",
    why="The group is cut off from the rest of the site.",
    fix="Link into the group from a page that can be reached.",
    says="Pages that link to it: {pages}. None has a path from the start URL.",
)
_inlink_rule(
    "page_has_single_inlink",
    "single_inlink",
    OPPORTUNITY,
    "following_pages = 1",
    title="Only one page links here",
    why="It gets little weight, and one edit makes it an orphan.",
    fix="Link to it from other related pages.",
    says="One page gives it a followed link.",
    folds_into=("page_in_isolated_group",),
)
_inlink_rule(
    "inlinks_only_nofollow",
    "only_nofollow_inlinks",
    WARNING,
    "linking_pages AND NOT following_pages",
    quiet_on_staging=True,
    title="Every link to the page is nofollow",
    why="Search engines may not crawl it, and it gets no weight.",
    fix="Give it an ordinary link.",
    says="Pages that link to it: {pages}, all with nofollow.",
)
_inlink_rule(
    "inlinks_only_from_non_indexable",
    "only_non_indexable_inlinks",
    WARNING,
    """linking_pages AND NOT indexable_linking_pages AND NOT EXISTS (
        SELECT 1 FROM links JOIN canonical ON canonical.url_id = source_id
        JOIN urls AS source ON source.id = source_id
        WHERE target_id = scope.url_id AND kind = 'link'
          AND same_page(effective, source.address) AND effective <> source.address)""",
    quiet_on_staging=True,
    title="Only non-indexable pages link here",
    why="Search engines visit those pages seldom, and may stop counting their links.",
    fix="Link to it from an indexable page.",
    says="Pages that link to it: {pages}, none of them indexable.",
)
_inlink_rule(
    "inlinks_only_through_redirects",
    "only_redirected_inlinks",
    OPPORTUNITY,
    "linking_pages AND NOT inlinks",
    title="Every link to the page takes a redirect",
    why="The site still points to its old URL, which search engines may keep.",
    fix="Link to this URL directly.",
    says="Pages that link to it: {pages}, all through a redirect.",
)
_inlink_rule(
    "inlinks_mixed_follow",
    "mixed_follow_inlinks",
    INFO,
    "following_pages AND nofollowing_pages",
    needs_whole_site=False,
    compares=True,
    title="Page has both followed and nofollow links",
    why="The nofollow has no effect while other links are followed.",
    fix="Remove it.",
    says="Pages that link to it: {pages}.",
)

TAB.site_rule(
    "page_too_deep",
    "high_depth",
    OPPORTUNITY,
    scope=Scope.INDEXABLE_PAGE,
    needs_start=True,
    title="Page is many clicks from the start",
    why="Deep pages are crawled less often, and get less weight.",
    fix="Link to it from a category or hub page.",
    says="It takes {depth} clicks, over {limit}.",
    sql=f"""
        SELECT url_id, crawl_depth AS depth, :high_crawl_depth AS "limit"
        FROM {_GRAPH} WHERE crawl_depth > :high_crawl_depth
    """,
    unmeasured=f"SELECT url_id, 'no path from the start URL is known' FROM {_GRAPH}"
    " WHERE crawl_depth IS NULL",
    effort=Effort.ENGINEERING,
)

TAB.site_rule(
    "page_has_no_internal_links",
    "dead_end",
    WARNING,
    scope=Scope.INDEXABLE_PAGE,
    needs=(Outlinks,),
    title="Page links to no other page of the site",
    why="Visitors and crawlers can go no further.",
    fix="Add the site's navigation, as links in the HTML.",
    says="It has no internal links.",
    sql=f"SELECT url_id FROM {_GRAPH} WHERE internal_outlinks = 0",
    folds_into=("app_shell_not_rendered", "no_main_content"),
)

TAB.site_rule(
    "link_to_broken_page",
    "links_to_broken",
    ERROR,
    needs=(Outlinks,),
    title="Page links to a broken URL",
    why="Visitors meet an error, and the link's weight is lost.",
    fix="Point the link at a working page, or remove it.",
    says="Line {line} links to {target}, which gives {answer}.",
    sql=faulty_targets("link", "target.internal AND endings.state = 'broken'"),
    unmeasured=_UNKNOWN,
)

TAB.site_rule(
    "link_to_redirect",
    "links_to_redirect",
    OPPORTUNITY,
    needs=(Outlinks,),
    title="Page links to a redirect",
    why="Each click takes a request more than it needs.",
    fix="Link to the final URL.",
    says="Line {line} links to {target}, which ends at {final}",
    sql=f"""
        SELECT source_id, target.address AS target, coalesce(final_url, 'no page') AS final,
          min(line) AS line
        FROM chain AS found {_LINKS_TO} GROUP BY source_id, target_id
    """,
    unmeasured=_UNKNOWN,
)

TAB.site_rule(
    "link_to_canonicalised_page",
    "links_to_canonicalised",
    OPPORTUNITY,
    needs=(Outlinks,),
    title="Page links to a copy instead of its canonical",
    why="The links say one URL and the canonical another.",
    fix="Link to the canonical URL.",
    says="Line {line} links to {target}, whose canonical is {canonical}",
    sql=f"""
        SELECT source_id, target.address AS target, effective AS canonical, min(line) AS line
        FROM (SELECT url_id, effective FROM indexing JOIN canonical USING (url_id)
              WHERE indexability_reason = 'canonicalised') AS found {_LINKS_TO}
        GROUP BY source_id, target_id
    """,
    unmeasured=_UNKNOWN,
)

TAB.site_rule(
    "internal_link_nofollow",
    "nofollow_outlinks",
    OPPORTUNITY,
    needs=(Outlinks,),
    compares=True,
    title="Internal link is nofollow",
    why="It withholds weight from a page that you want indexed.",
    fix="Remove the nofollow.",
    says="Line {line} links to {target}",
    sql=f"""
        SELECT source_id, target.address AS target, min(line) AS line
        FROM (SELECT url_id FROM graph WHERE nofollowing_pages AND url_id IN {INDEXABLE}) AS found
          {_LINKS_TO}
        WHERE rel LIKE '%nofollow%' GROUP BY source_id, target_id
    """,
)

TAB.note_rule(
    "link_without_anchor_text",
    "no_anchor_text",
    OPPORTUNITY,
    "no_anchor",
    "linked.internal",
    title="Link has no text",
    why="Neither search engines nor screen readers learn where it leads.",
    fix="Give it text, or an aria-label if it is an icon.",
    says="Line {line} links to {target}",
)
TAB.note_rule(
    "image_link_without_alt",
    "image_link_no_alt",
    OPPORTUNITY,
    "image_link_no_alt",
    folds_into=("image_missing_alt_attribute", "image_missing_alt_text"),
    version=2,
    title="Linked image has no alt text",
    why="The alt text is the link's only name, for Google and for screen readers.",
    fix="Say in the alt text where the link leads.",
    says="Line {line} links to {target}",
)
TAB.note_rule(
    "link_text_generic",
    "generic_anchor",
    OPPORTUNITY,
    "generic_anchor",
    "linked.internal",
    title="Link text says nothing",
    why="The words of a link tell search engines what its target is about.",
    fix="Name the target in the link.",
    says="“{text}” at line {line} links to {target}",
)
TAB.note_rule(
    "link_not_crawlable",
    "uncrawlable",
    WARNING,
    "uncrawlable",
    title="Page is offered without a real link",
    why="Search engines follow only <a href>.",
    fix="Use <a href>, and let the script enhance it.",
    says="The <{text}> at line {line} leads to {target}",
)
TAB.note_rule(
    "link_href_empty",
    "empty_href",
    INFO,
    "empty_href",
    title="Link has no target",
    why="It looks like a link and leads nowhere, or reloads the page.",
    fix="Give it an href, or use a <button>.",
    says="The <a> at line {line}.",
)
TAB.note_rule(
    "link_href_malformed",
    "malformed_href",
    WARNING,
    "malformed_href",
    title="Link is malformed",
    why="It does not lead where its author meant.",
    fix="Write the URL with one scheme, such as https://.",
    says="“{text}” at line {line}.",
)
TAB.note_rule(
    "link_href_whitespace",
    "href_whitespace",
    INFO,
    "href_whitespace",
    title="Link has stray whitespace",
    why="Browsers drop it, but some crawlers request it as part of the URL.",
    fix="Trim the value.",
    says="“{text}” at line {line}.",
)

TAB.site_rule(
    "link_to_local_address",
    "local_address",
    ERROR,
    needs=(Outlinks,),
    title="Page links to a local address",
    why="It works only on its author's machine or network.",
    fix="Link to the public URL.",
    says="“{text}” at line {line}.",
    sql="""
        SELECT url_id, text, line FROM noted JOIN scope USING (url_id) WHERE kind = 'local_address'
        UNION ALL
        SELECT url_id, target.address, line FROM urls AS target
        CROSS JOIN links ON target_id = target.id AND kind = 'link'
        CROSS JOIN scope ON url_id = source_id
        WHERE skip = 'private_address' AND NOT is_local_address(target.address)
    """,
)

TAB.note_rule(
    "link_unusual_scheme",
    "unusual_scheme",
    INFO,
    "unusual_scheme",
    title="Link has an unusual scheme",
    why="It works only where an app handles it. It may be a typing error.",
    fix="Check that it is meant.",
    says="“{text}” at line {line}.",
)

TAB.site_rule(
    "too_many_internal_links",
    "many_internal_outlinks",
    OPPORTUNITY,
    needs=(Outlinks,),
    title="Page has very many internal links",
    why="Each gets a sliver of its weight, and of a reader's attention.",
    fix="Group them under intermediate pages.",
    says="{links:,} internal links, over {limit:,}.",
    sql=f"""
        SELECT url_id, internal_outlinks AS links, :max_internal_outlinks AS "limit"
        FROM {_GRAPH} WHERE links > :max_internal_outlinks
    """,
    harm=Harm.SLIGHT,
)

TAB.site_rule(
    "many_external_links",
    "many_external_outlinks",
    INFO,
    needs=(Outlinks,),
    title="Page has many external links",
    why="Linking out is fine. A sudden crowd of links can be spam in the comments.",
    fix="Check that you vouch for them.",
    says="{links} in its content, over {limit}.",
    sql=f"""
        SELECT url_id, content_external_outlinks AS links, :max_external_outlinks AS "limit"
        FROM {_GRAPH} WHERE links > :max_external_outlinks
    """,
)
