"""The named reports. Each is a query that knows no format."""

from importlib import import_module

from superspider.results.query.catalogue.registry import (
    REPORTS,
    Report,
    ReportFailed,
    declared_in,
    reports_of,
)

__all__ = ["REPORTS", "Report", "ReportFailed", "declared_in", "reports_of"]

for _module in (
    "overview",
    "links",
    "site_model",
    "indexing",
    "content",
    "technical",
    "browser",
    "providers",
    "logs",
    "change",
):
    import_module(f"{__name__}.{_module}")
