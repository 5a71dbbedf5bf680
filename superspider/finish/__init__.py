"""What happens after the last request: analysis, site rules, the baseline and reports."""
