"""What the plan knows of the rules: what follows from what, and what a fault costs to mend."""

from superspider.rules.registry import RULES

_COPIES = (
    "title_duplicate meta_description_duplicate h1_duplicate social_title_duplicate"
    " canonical_missing page_missing_from_sitemap"
)
_THIN = "low_word_count no_main_content"
_AMP = """
    amp_attribute_missing amp_runtime_missing amp_boilerplate_missing amp_doctype_invalid
    amp_charset_invalid amp_viewport_invalid amp_head_missing amp_body_missing
    amp_disallowed_markup amp_css_too_large
""".split()
_HEADERS = """
    hsts_missing content_security_policy_missing framing_protection_missing nosniff_missing
""".split()
# On one URL, each key is the cause of the findings beside it, or shares their remedy.
_CONSEQUENCES = {
    "app_shell_not_rendered": f"{_THIN} {_COPIES} h1_missing exact_duplicate_content soft_404"
    " page_has_no_internal_links",
    "head_closed_before_seo_tags": "head_invalid_element head_noscript_has_body_content"
    " title_outside_head meta_description_outside_head canonical_outside_head"
    " hreflang_outside_head directive_outside_head social_tag_outside_head",
    "content_depends_on_javascript": "title_only_after_render description_only_after_render"
    " h1_only_after_render canonical_only_after_render links_only_after_render",
    "render_request_failed": "javascript_errors",
    "image_missing_alt_attribute": "accessibility_image_alt",
    "title_missing": "accessibility_document_title",
    "h1_missing": "accessibility_page_has_heading_one",
    "accessibility_html_has_lang": "html_lang_missing",
    "viewport_missing": "content_wider_than_screen font_too_small tap_targets_too_small",
    "viewport_blocks_zoom": "accessibility_meta_viewport",
    "soft_404": f"{_THIN} {_COPIES} exact_duplicate_content near_duplicate_content",
    "url_variant_duplicate": f"{_COPIES} exact_duplicate_content",
    "pagination_first_page_duplicate": f"{_COPIES} exact_duplicate_content",
    "exact_duplicate_content": f"{_COPIES} semantically_similar_content",
    "near_duplicate_content": f"{_COPIES} semantically_similar_content",
    "search_orphan_page": "analytics_orphan_page orphan_page",
    "analytics_orphan_page": "orphan_page",
    "search_traffic_to_broken_url": "analytics_traffic_to_broken_url",
    "search_traffic_to_non_indexable": "analytics_traffic_to_non_indexable",
    "thin_content_judged": "low_word_count",
    "no_main_content": "low_word_count",
    "title_placeholder": "title_too_short title_too_narrow title_duplicate",
    "title_duplicate": "h1_duplicate",
    "title_too_long": "title_too_wide",
    "title_too_short": "title_too_narrow",
    "meta_description_too_long": "meta_description_too_wide",
    "meta_description_too_short": "meta_description_too_narrow",
    "canonical_invalid_url": "canonical_missing",
    "canonical_outside_head": "canonical_missing",
    "directive_noindex": "sitemap_url_noindex page_became_non_indexable canonical_with_noindex",
    "internal_blocked_by_robots": "sitemap_url_blocked robots_txt_changed",
    "internal_resource_blocked": "robots_txt_changed",
    "orphan_page": "sitemap_orphan_page",
    "page_in_isolated_group": "sitemap_orphan_page page_has_single_inlink",
    "redirect_chain_too_long": "redirect_chain",
    "mapped_url_not_permanent": "internal_temporary_redirect",
    "insecure_http_url": "form_on_http_page",
    "rich_result_required_missing": "rich_result_recommended_missing",
    "hreflang_invalid_region": "hreflang_missing_self_reference",
    "hreflang_missing_return_link": "hreflang_cluster_incomplete",
    "html_over_fetch_limit": "dom_too_large",
    "too_many_internal_links": "dom_too_large",
    **{
        code: " ".join(family[at + 1 :])
        for family in (_AMP, _HEADERS)
        for at, code in enumerate(family)
    },
}
CAUSES = {
    code: [cause for cause, following in _CONSEQUENCES.items() if code in following.split()]
    for code in " ".join(_CONSEQUENCES.values()).split()
}
SITE_CAUSES = {
    "internal_blocked_by_robots": "robots_txt_blocks_site",
    "internal_resource_blocked": "robots_txt_blocks_site",
    "start_url_not_indexable": "robots_txt_blocks_site",
    "directive_noindex": "site_mostly_noindex",
    "insecure_http_url": "http_not_redirected_to_https",
}
"""These follow from one finding about the whole site."""

OUTAGES = ("tls_certificate_invalid", "internal_no_response", "internal_server_error")
BROKEN = (
    *OUTAGES,
    *("internal_client_error", "redirect_loop", "redirect_location_invalid"),
    *("external_domain_not_resolving", "external_no_response"),
    *("external_client_error", "external_server_error"),
)
"""A URL with one of these is the cause of whatever else is found on it, or on links to it."""
CRITICAL = {
    *(code for code in BROKEN if not code.startswith("external")),
    *("redirect_chain_too_long", "internal_empty_response"),
    *("robots_txt_blocks_site", "robots_txt_unreachable"),
}
"""The page cannot be reached or used at all."""
ABOUT_PART_OF_A_FILE = set(
    """
    robots_txt_malformed sitemap_entry_invalid sitemap_entry_other_host sitemap_lastmod_invalid
    sitemap_lastmod_unreliable sitemap_index_nested sitemap_empty llms_txt_broken_link
    """.split()
)
POLISH = {
    *_HEADERS,
    *(
        code
        for code in RULES
        if code.startswith(("accessibility_", "open_graph", "social_", "url_uppercase"))
    ),
    *"""
    static_asset_short_cache cookie_without_secure_flag referrer_policy_unsafe favicon_unavailable
    llms_txt_broken_link image_missing_dimensions image_legacy_format image_alt_too_long
    dom_too_large doctype_missing grammar_errors readability_very_difficult canonical_relative
    h1_too_long h2_missing h2_empty high_carbon_rating sitemap_lastmod_unreliable
    title_repeats_word too_many_internal_links hreflang_missing_x_default
    """.split(),
}
"""Opportunities with little bearing on search."""

_WRITTEN_BY_HAND = ("title_", "meta_description_", "h1_", "h2_", "image_missing_alt", "image_alt")
_WRITING = "low_word_count no_main_content near_duplicate_content readability_very_difficult"
_ENGINEERING = """
    internal_server_error internal_no_response internal_intermittent_failure slow_server_response
    app_shell_not_rendered fragment_routing crawl_trap_suspected facet_combinations_crawlable
    pagination_needs_interaction html_over_fetch_limit resource_over_fetch_limit dom_too_large
    page_too_deep mobile_content_reduced insecure_http_url high_carbon_rating
"""
_STEPS = (3, 20, 100, 1000)


def effort(code: str, urls: int, *, in_one_place: bool) -> int:
    """From 1, a few minutes, to 5, weeks."""
    size = sum(urls > step for step in _STEPS)
    if code in _ENGINEERING.split():
        return 3 if in_one_place or urls <= _STEPS[1] else 4
    if code in _WRITING.split():
        return min(2 + size, 5)
    if in_one_place and not (code.startswith("meta_description") or code == "title_missing"):
        return 2 if urls > _STEPS[0] else 1
    return 1 + size if code.startswith(_WRITTEN_BY_HAND) else 1 + min(size, 2)
