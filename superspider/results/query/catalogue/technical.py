"""Reports on how the site is served and built."""

from superspider.results.query.catalogue.registry import (
    evidence_report,
    fields,
    items,
    sql_report,
    url_report,
)
from superspider.results.query.urls import ORDER
from superspider.rules.registry import PAGES

sql_report(
    "response_times",
    "The site's URLs, the slowest first.",
    "address status_code kind first_byte_ms response_ms transfer_bytes",
    f"""
    SELECT address, status_code, kind, first_byte_ms, response_ms, transfer_bytes FROM urls
    JOIN response ON url_id = id
    WHERE internal AND status_code NOT NULL ORDER BY first_byte_ms DESC, {ORDER}
    """,
)
url_report(
    "resources",
    "Each script, stylesheet, font and media file.",
    "internal status_code kind size_bytes transfer_bytes content_encoding cache_seconds used_by",
    "used_by AND response.kind IS NOT 'image'",
)
sql_report(
    "http_headers",
    "Each response header of each of the site's URLs.",
    "address name value",
    f"SELECT address, {fields(0, 1)} FROM {items('response', 'headers')}"
    f" ORDER BY {ORDER}, item.key",
)
sql_report(
    "cookies",
    "Each cookie that the site sets, with its attributes and without its value.",
    "cookie urls example",
    f"""
    SELECT cookie_attributes({fields(1)}), count(*), min(address)
    FROM {items("response", "headers")}
    WHERE {fields(0)} = 'set-cookie' GROUP BY 1 ORDER BY 1
    """,
)
url_report(
    "security_headers",
    "The protections of each page.",
    "hsts_max_age has_csp nosniff frame_protection referrer_policy server x_powered_by",
    PAGES,
)
sql_report(
    "certificates",
    "The certificate of each HTTPS host.",
    "host internal? tls_version issuer starts expires",
    """
    SELECT DISTINCT host_of(address), internal, tls_version, certificate_issuer, certificate_starts,
      certificate_expires
    FROM urls JOIN response ON url_id = id WHERE tls_version NOT NULL ORDER BY 2 DESC, 1, 3, 6
    """,
)
evidence_report(
    "insecure_content",
    "Each resource, link, form and redirect that leaves HTTPS.",
    "mixed_content https_page_links_to_http form_submits_over_http redirect_downgrades_to_http",
    "target line",
)
sql_report(
    "forms",
    "Each form on each page.",
    "address action method has_password? line",
    f"SELECT address, {fields(0, 1, 2, 3)} FROM {items('forms', 'forms')}"
    f" ORDER BY {ORDER}, item.key",
)
evidence_report(
    "head_errors",
    "What ends each page's head early.",
    "head_invalid_element head_closed_before_seo_tags head_noscript_has_body_content head_not_first"
    " head_noscript_before_seo_tags body_content_before_html",
    "line text",
)
url_report(
    "markup",
    "How each page is built.",
    "doctype quirks_mode encoding language viewport element_count dom_depth script_count"
    " inline_script_bytes stylesheet_count generator",
    PAGES,
)
sql_report(
    "url_parameters",
    "Each query parameter in the site's URLs.",
    "parameter urls distinct_values indexable_urls example",
    """
    SELECT json_extract(item.value, '$[0]'), count(DISTINCT urls.id),
      count(DISTINCT json_extract(item.value, '$[1]')),
           count(DISTINCT iif(indexability = 'indexable', urls.id, NULL)), min(address)
    FROM urls LEFT JOIN indexing ON url_id = urls.id, json_each(parameter_pairs(address)) AS item
    WHERE internal AND profile_id AND address LIKE '%?%' GROUP BY 1 ORDER BY 2 DESC, 1
    """,
)
sql_report(
    "analytics_tags",
    "Each analytics id, and how many pages have it.",
    "id pages example",
    f"SELECT item.value, count(*), min(address) FROM {items('structure', 'analytics_ids')}"
    " GROUP BY 1 ORDER BY 2 DESC, 1",
)
url_report(
    "carbon",
    "Each page's weight and estimated emissions. Needs --carbon.",
    "page_weight_bytes unweighed_resources carbon_grams carbon_rating",
    "carbon.url_id NOT NULL",
)
