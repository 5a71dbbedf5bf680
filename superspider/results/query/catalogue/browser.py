"""Reports on what a browser saw."""

from superspider.results.query.catalogue.registry import fields, items, sql_report, url_report
from superspider.results.query.urls import ORDER

url_report(
    "rendering",
    "Each rendered page before and after its scripts.",
    "raw_title rendered_title raw_h1 rendered_h1 raw_word_count rendered_word_count raw_canonical"
    " canonical script_text_percent script_links render_error",
    "render_attempt.url_id NOT NULL",
)
sql_report(
    "render_templates",
    "What --render-auto decided for each template, and on what evidence.",
    "template example needs_rendering? pages_rendered pages_differing pages_not_rendered",
    "SELECT template, example, differing > 0, rendered, differing, skipped"
    " FROM templates ORDER BY 1",
)
sql_report(
    "console_messages",
    "What scripts and the browser logged: the first 30 of each level on a page.",
    "address level message script script_line",
    f"SELECT address, {fields(0, 1, 2, 3)} FROM {items('console', 'messages')} ORDER BY {ORDER}",
)
sql_report(
    "render_requests",
    "What each page asked for while it was rendered: its first 500 requests.",
    "address resource type status_code transfer_bytes response_ms problem withheld?",
    f"SELECT address, {fields(*range(7))} FROM {items('traffic', 'loads')} ORDER BY {ORDER}",
)
url_report(
    "web_vitals",
    "Lab values from rendering.",
    "lab_lcp_ms lab_cls lab_inp_ms lab_fcp_ms lab_ttfb_ms lab_tbt_ms render_bytes",
    "vitals.url_id NOT NULL",
)
sql_report(
    "accessibility",
    "Each element at fault, with the engine that found it.",
    "address rule impact wcag selector line engine",
    f"SELECT address, {fields(*range(5))}, accessibility_engine"
    f" FROM {items('accessibility', 'violations')} ORDER BY {ORDER}",
)
