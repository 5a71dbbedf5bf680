"""The rules of other tabs that take a model, or the user's validator."""

from superspider.rules import amp, content, hreflang
from superspider.rules.provider_rule import provider_rule
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Scope

provider_rule(
    content.TAB,
    "jev",
    "thin_content_judged",
    "thin_judged",
    WARNING,
    "SELECT url_id, CAST(round(100 * jev_unsatisfying) AS INT) AS percent"
    " FROM scope JOIN decisions USING (url_id) WHERE instr(affirmed, 'unsatisfying')",
    "SELECT url_id, 'Jev was undecided' FROM scope JOIN decisions USING (url_id)"
    " WHERE instr(jev_undecided, 'unsatisfying')",
    title="Text would not satisfy a searcher (inferred)",
    why="Pages that leave visitors wanting seldom keep a ranking.",
    fix="Answer what its title promises, or merge it into a page that does.",
    says="Inferred: Jev puts the chance at {percent}%.",
)
provider_rule(
    content.TAB,
    "embedding",
    "semantically_similar_content",
    "semantically_similar",
    OPPORTUNITY,
    "SELECT url_id, most_similar_page AS other, semantic_similarity AS similarity FROM scope"
    " JOIN semantics USING (url_id) WHERE semantic_similarity >= :semantic_similarity_threshold",
    compares=True,
    title="Page says much the same as another (inferred)",
    why="The two may compete for the same searches.",
    fix="Merge them, or give each its own subject.",
    says="Inferred: its cosine is {similarity:g} with {other}",
    folds_into=("exact_duplicate_content", "near_duplicate_content"),
)
provider_rule(
    content.TAB,
    "embedding",
    "off_topic_content",
    "off_topic",
    INFO,
    "SELECT url_id, site_similarity AS similarity FROM scope JOIN semantics USING (url_id)"
    " WHERE site_similarity < :off_topic_threshold",
    "SELECT url_id, 'a topic takes ten pages' FROM scope JOIN semantics USING (url_id)"
    " WHERE site_similarity IS NULL",
    compares=True,
    title="Page is far from the site's subject (inferred)",
    why="It may be stray, outdated or injected.",
    fix="Check that it belongs here.",
    says="Inferred: its cosine with the site's mean is {similarity:g}.",
)
_LANGUAGES = """
    (SELECT url_id, ai_language, language_confidence, coalesce(
        nullif(own_hreflang, 'x-default'), nullif(trim(language), '')) AS declared
     FROM document JOIN content USING (url_id) LEFT JOIN inferred USING (url_id)
     LEFT JOIN versioning USING (url_id) WHERE word_count >= 100 AND declared NOT NULL)
"""
provider_rule(
    hreflang.TAB,
    "llm",
    "hreflang_text_language_mismatch",
    "text_language_mismatch",
    WARNING,
    f"SELECT url_id, ai_language AS found, declared FROM scope JOIN {_LANGUAGES} USING (url_id)"
    " WHERE language_confidence >= 0.9 AND length(ai_language) = 2"
    " AND lower(substr(declared, 1, 2)) <> ai_language"
    " AND NOT (ai_language IN ('no', 'nb', 'nn') AND substr(declared, 1, 2) IN ('no', 'nb', 'nn'))",
    f"SELECT url_id, 'the model was not sure of the language' FROM scope JOIN {_LANGUAGES}"
    " USING (url_id) WHERE coalesce(language_confidence, 0) < 0.9 OR length(ai_language) > 2",
    only=f"SELECT url_id FROM {_LANGUAGES}",
    scope=Scope.INDEXABLE_PAGE,
    title="Text is not in the declared language (inferred)",
    why="Searchers are sent to a page that they may not be able to read.",
    fix="Translate it, or declare the language that it is in.",
    says="Inferred: the text is in “{found}”, and “{declared}” is declared.",
)
provider_rule(
    amp.TAB,
    "amp",
    "amp_validator_error",
    "other_errors",
    ERROR,
    "SELECT url_id, value AS text FROM scope JOIN amp_faults USING (url_id),"
    " json_each(amp_faults.amp_faults)",
    title="AMP validator rejects the page",
    why="An invalid page is not served from AMP caches.",
    fix="Fix what it names.",
    says="{text}",
)
