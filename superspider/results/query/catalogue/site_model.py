"""What the site is made of: templates, components and variants."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from superspider.results.query.catalogue.registry import query, report, sql_report
from superspider.results.query.rows import Row
from superspider.store.file import CrawlFile

_FIGURES = (
    "template pages indexable variants mean_crawl_depth mean_word_count mean_unique_word_count"
    " example"
)
_FAULTS_NAMED = 5


def _templates(file: CrawlFile) -> Iterator[Row]:
    """Its variants are counted apart, and are in none of its other figures."""
    faults: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for name, severity, code, count in file.db.execute(
        "SELECT template, severity, code, count(*) FROM findings JOIN templating USING (url_id)"
        " WHERE severity <> 'info' AND url_id NOT IN (SELECT url_id FROM variant) GROUP BY 1, 2, 3"
    ):
        faults[name][severity, code] = count
    severities = ("error", "warning", "opportunity")
    for row in query(
        file,
        _FIGURES,
        """
        SELECT template, sum(real), sum(real AND indexability IS 'indexable'), sum(NOT real),
            round(avg(crawl_depth) FILTER (WHERE real), 1),
            CAST(round(avg(word_count) FILTER (WHERE real)) AS INTEGER),
            CAST(round(avg(unique_word_count) FILTER (WHERE real)) AS INTEGER),
            coalesce(min(address) FILTER (WHERE real), min(address))
        FROM (SELECT *, url_id NOT IN (SELECT url_id FROM variant) AS real FROM templating)
        JOIN urls ON id = url_id LEFT JOIN indexing USING (url_id) LEFT JOIN graph USING (url_id)
        LEFT JOIN content USING (url_id) LEFT JOIN uniqueness USING (url_id)
        GROUP BY 1 ORDER BY 2 DESC, 1
        """,
    ):
        own = faults[row["template"]]
        for severity in severities:
            row[f"{severity}_count"] = sum(n for (its, _), n in own.items() if its == severity)
        usual = [key for key, count in own.items() if 2 * count >= row["pages"]]
        usual.sort(key=lambda key: (severities.index(key[0]), -own[key], key[1]))
        row["usual_faults"] = [file.rules[code].title for _, code in usual[:_FAULTS_NAMED]]
        yield row


report(
    "templates",
    "The groups of pages with one skeleton, each with the faults that most of its pages have.",
    f"{_FIGURES} error_count warning_count opportunity_count usual_faults",
    _templates,
)
sql_report(
    "components",
    "The menus, headers, sidebars and footers that recur, and how many of their links are faulty.",
    "component selector pages links broken_links redirected_links example",
    """
    SELECT name, selector, pages, count(*), sum(endings.state IS 'broken'),
           sum(endings.state IS 'moved'), address
    FROM components JOIN component_links ON component_id = components.id
    LEFT JOIN endings ON url_id = target_id JOIN urls ON urls.id = example_id
    GROUP BY components.id ORDER BY components.id
    """,
)
sql_report(
    "url_variants",
    "Each family of URLs that cannot rank: its size, the sample that was fetched, and what to do.",
    "family urls fetched noindexed canonicalised example what_to_do",
    """
    SELECT variant_of, count(*), sum(state = 'done'), sum(indexability_reason IS 'noindex'),
        sum(indexability_reason IS 'canonicalised'), min(address),
        iif(count(*) < 20, 'Nothing: they are few, and are kept out of the index.',
            'Use buttons or forms in place of these links, or disallow the parameters in robots.txt'
            || ' once none of these URLs is in the index.')
    FROM variant JOIN urls ON id = url_id LEFT JOIN indexing USING (url_id)
    GROUP BY 1 ORDER BY 2 DESC, 1
    """,
)
