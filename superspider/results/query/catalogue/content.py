"""Reports on what pages say."""

from superspider.results.query.catalogue.registry import (
    fields,
    items,
    report,
    sql_report,
    url_report,
)
from superspider.results.query.snippets import EDIT_KEYS, edit_rows
from superspider.results.query.urls import ORDER
from superspider.rules.content import ACCIDENTS
from superspider.rules.registry import PAGES


def _duplicates(name: str, code: str, table: str, column: str, what: str) -> None:
    sql_report(
        name,
        f"The indexable pages that share {what}, side by side.",
        f"{column} pages address",
        f"""
        SELECT {column}, count(*) OVER (PARTITION BY casefold({column})), address
        FROM findings JOIN {table} USING (url_id) JOIN urls ON id = url_id WHERE code = '{code}'
        ORDER BY 2 DESC, casefold({column}), address
        """,
    )


url_report(
    "serp_snippets",
    "The title and description of each indexable page, with their sizes.",
    "title title_length title_pixels meta_description meta_description_length"
    " meta_description_pixels",
    f"{PAGES} AND indexability = 'indexable'",
)
sql_report(
    "headings",
    "The outline of each page.",
    "address level text image_alt line",
    f"SELECT address, {fields(0, 1, 2, 3)} FROM {items('headings', 'outline')}"
    f" ORDER BY {ORDER}, item.key",
)
_duplicates("duplicate_titles", "title_duplicate", "title", "title", "a title")
_duplicates(
    "duplicate_descriptions",
    "meta_description_duplicate",
    "description",
    "meta_description",
    "a description",
)
_duplicates("duplicate_h1s", "h1_duplicate", "headings", "h1", "an H1")
sql_report(
    "duplicate_clusters",
    "The clusters of pages with the same or nearly the same content.",
    "cluster pages address exact_duplicates closest_match closest_similarity word_count inlinks",
    """
    SELECT duplicate_cluster, exact_duplicates + near_duplicates + 1, address, exact_duplicates,
      closest_match,
           closest_similarity, word_count, inlinks
    FROM duplicates JOIN content USING (url_id) JOIN graph USING (url_id) JOIN urls ON id = url_id
    WHERE duplicate_cluster NOT NULL ORDER BY 2 DESC, 1, 3
    """,
)
url_report(
    "readability",
    "How much text each page has, and how hard it is.",
    "language word_count text_ratio paragraph_count sentence_count words_per_sentence"
    " longest_sentence flesch_reading_ease readability",
    PAGES,
)
sql_report(
    "spelling",
    "Each word that --word-list lacks, the commonest first.",
    "word pages example",
    f"SELECT item.value, count(*), min(address) FROM {items('spelling', 'misspelt_words')}"
    " GROUP BY 1 ORDER BY 2 DESC, 1",
)
sql_report(
    "grammar",
    "Each typing slip, with the words around it.",
    "address slip text",
    f"SELECT address, {fields(0, 1)} FROM {items('prose', 'slips')}"
    f" WHERE {fields(0)} NOT IN {ACCIDENTS} ORDER BY {ORDER}, item.key",
)
sql_report(
    "images",
    "Each <img> on each page.",
    "address src alt width height loading line status_code size_bytes",
    f"""
    SELECT urls.address, {fields(0, 2, 3, 4, 5, 6)}, status_code, size_bytes
    FROM {items("images", "images")}
    LEFT JOIN urls AS image ON image.address = {fields(0)} LEFT JOIN response ON response.url_id =
      image.id
    ORDER BY {ORDER}, item.key
    """,
)
url_report(
    "image_files",
    "Each image file, with its size and how many pages use it.",
    "internal image_format image_width image_height size_bytes cache_seconds used_by",
    "image_file.url_id NOT NULL",
)
url_report(
    "pdfs",
    "Each PDF, with its metadata.",
    "indexability size_bytes pdf_title pdf_author pdf_subject pdf_created pdf_pages inlinks"
    " not_measured",
    "urls.internal AND response.kind = 'pdf'",
)
sql_report(
    "structured_data",
    "Each block of structured data.",
    "address syntax source line",
    f"SELECT address, {fields(0, 1, 2)} FROM {items('structured_data', 'blocks')}"
    f" ORDER BY {ORDER}, item.key",
)
sql_report(
    "structured_data_types",
    "How many pages have each top-level type.",
    "type pages example",
    "SELECT item.value, count(*), min(address)"
    f" FROM {items('structured_data', 'structured_data_types')} GROUP BY 1 ORDER BY 2 DESC, 1",
)
sql_report(
    "structured_data_errors",
    "Each fault that either pass found in the structured data.",
    "address check kind type property message line",
    f"""
    SELECT address,
      iif({fields(0)} IN ('required', 'recommended', 'retired', 'self_review',
                          'invalid_rating', 'expired'),
                        'rich results', 'schema.org'), {fields(0, 1, 2, 3, 4)}
    FROM {items("structured_data", "problems")} ORDER BY {ORDER}, item.key
    """,
)
sql_report(
    "rich_results",
    "For each of Google's features, the pages that aim at it and those that qualify.",
    "feature pages eligible_pages example",
    f"""
    SELECT item.value, count(*), sum(instr(rich_result_eligible, json_quote(item.value)) > 0),
      min(address)
    FROM {items("structured_data", "rich_result_features")} GROUP BY 1 ORDER BY 2 DESC, 1
    """,
)
url_report(
    "social_tags",
    "What a shared link to each page shows.",
    "og_title og_description og_type og_url og_image twitter_card twitter_title twitter_description"
    " twitter_image",
    PAGES,
)
report(
    "snippet_edits",
    "The titles and descriptions that you drafted in the dashboard, beside the live ones.",
    EDIT_KEYS,
    edit_rows,
)
