"""Reports on what providers brought."""

from superspider.results.query.catalogue.registry import (
    fields,
    items,
    report,
    sql_report,
    url_report,
)
from superspider.results.query.providers import provider_rows
from superspider.results.query.urls import ORDER

report(
    "providers",
    "Each provider that is on, with the number of URLs in each state.",
    "provider label state reason urls",
    lambda file: iter(provider_rows(file)),
)
url_report(
    "pagespeed",
    "Lighthouse's scores and metrics, and the field data.",
    "psi_performance psi_accessibility psi_best_practices psi_seo psi_lcp_ms psi_cls psi_tbt_ms"
    " psi_fcp_ms psi_speed_index_ms psi_ttfb_ms psi_dom_size psi_bytes field_lcp_ms field_inp_ms"
    " field_cls field_scope psi_state psi_error",
    "psi_state IN ('collected', 'failed')",
)
sql_report(
    "pagespeed_opportunities",
    "Each audit that scores under 0.9, with what fixing it would save.",
    "address audit title score display saves_ms saves_bytes",
    f"SELECT address, {fields(*range(6))} FROM {items('page_speed', 'audits')}"
    f" WHERE {fields(2)} < 0.9 ORDER BY {ORDER}",
)
url_report(
    "traffic",
    "The URLs that Search Console or GA4 lists.",
    "status_code indexability unique_inlinks gsc_clicks gsc_impressions gsc_ctr gsc_position"
    " gsc_clicks_before ga_sessions ga_users ga_views ga_bounce_rate ga_duration_s ga_key_events"
    " ga_caveat",
    "(search.url_id OR visits.url_id)",
)
url_report(
    "jev_decisions",
    "Jev's probabilities and choices, and the questions that it left undecided. All are inferred.",
    "jev_soft_404 jev_unsatisfying jev_furniture search_intent jev_intent_confidence page_kind"
    " jev_kind_confidence jev_undecided jev_model",
    "decisions.url_id",
)
