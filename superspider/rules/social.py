"""The Structured Data tab's rules on sharing tags."""

from collections import Counter
from collections.abc import Iterator

from superspider.model.facts.crawl import Url
from superspider.model.facts.markup import SOCIAL_IMAGE_KEYS, Social
from superspider.model.facts.page import Canonical
from superspider.model.urls.address import is_absolute
from superspider.rules import wording
from superspider.rules.registry import INFO, OPPORTUNITY, WARNING, Hit, Scope
from superspider.rules.repair import Harm
from superspider.rules.shared_sql import faulty_targets, unknown_targets
from superspider.rules.structured_data import TAB

_PAGES = Scope.INDEXABLE_PAGE
_SINGLE = frozenset(
    "og:title og:description og:type og:url og:site_name og:locale twitter:card twitter:title"
    " twitter:description twitter:site".split()
)
_IMAGES = """
    (SELECT id, coalesce(final_id, id) AS final, address FROM urls
    LEFT JOIN chain ON chain.url_id = id
     JOIN graph ON graph.url_id = id WHERE used_by) AS image
    CROSS JOIN response ON response.url_id = final AND status_code = 200
    LEFT JOIN image_file ON image_file.url_id = final
    CROSS JOIN links ON target_id = image.id AND links.kind = 'social_image'
    CROSS JOIN scope ON scope.url_id = source_id
"""
_NOT_FETCHED = unknown_targets("social_image", "a sharing image")


def _has(social: Social, prefix: str) -> bool:
    return any(tag.key.startswith(prefix) for tag in social.tags)


@TAB.page_rule(
    "og_missing",
    OPPORTUNITY,
    scope=_PAGES,
    title="Page has no Open Graph tags",
    why="Chat apps and social sites must guess what to show for a link to it.",
    fix="Add og:title, og:type, og:image and og:url.",
    says="There is no og: tag.",
    harm=Harm.SLIGHT,
)
def open_graph_missing(social: Social) -> Iterator[Hit]:
    if not _has(social, "og:"):
        yield Hit()


@TAB.page_rule(
    "og_incomplete",
    OPPORTUNITY,
    scope=_PAGES,
    title="Open Graph tags are incomplete",
    why="The preview of a shared link lacks a part.",
    fix="Add the absent tags.",
    says="It lacks {tags}.",
    harm=Harm.SLIGHT,
)
def open_graph_incomplete(social: Social) -> Iterator[Hit]:
    basics = {
        "og:title": social.og_title,
        "og:type": social.og_type,
        "og:image": social.og_image,
        "og:url": social.og_url,
    }
    if _has(social, "og:") and (absent := [key for key, value in basics.items() if not value]):
        yield Hit(tags=absent)


@TAB.page_rule(
    "og_url_mismatch",
    OPPORTUNITY,
    scope=_PAGES,
    title="og:url is not the canonical",
    why="Shares are credited to another URL, whose preview may be shown instead.",
    fix="Give both the same URL.",
    says="og:url is {og_url}, the canonical {canonical}",
    harm=Harm.SLIGHT,
)
def open_graph_url_not_canonical(url: Url, social: Social, canonical: Canonical) -> Iterator[Hit]:
    if social.og_url not in (None, expected := canonical.effective or url.address):
        yield Hit(og_url=social.og_url, canonical=expected)


@TAB.page_rule(
    "card_missing",
    INFO,
    scope=_PAGES,
    title="Page has no twitter:card",
    why="X shows a small preview or a bare link.",
    fix='Add <meta name="twitter:card" content="summary_large_image">.',
    says="The tag is absent.",
    harm=Harm.SLIGHT,
)
def social_card_missing(social: Social) -> Iterator[Hit]:
    if not social.twitter_card:
        yield Hit()


@TAB.page_rule(
    "card_incomplete",
    INFO,
    scope=_PAGES,
    title="Card is incomplete",
    why="X may show no preview.",
    fix="Use a known card type, with a title and an image in twitter: or og: tags.",
    says="It has {fault}.",
    harm=Harm.SLIGHT,
)
def social_card_incomplete(social: Social) -> Iterator[Hit]:
    if card := social.twitter_card:
        if card not in ("summary", "summary_large_image", "app", "player"):
            yield Hit(fault=f"the unknown type “{card}”")
        if not (social.twitter_title or social.og_title):
            yield Hit(fault="no title")
        if not (social.twitter_image or social.og_image):
            yield Hit(fault="no image")


@TAB.page_rule(
    "card_wrong_attribute",
    INFO,
    scope=_PAGES,
    title="Card tag uses property instead of name",
    why="X accepts both, but other readers of the tags may not.",
    fix="Write name= for twitter: tags.",
    says="{tag} at line {line}.",
    harm=Harm.SLIGHT,
)
def social_card_wrong_attribute(social: Social) -> Iterator[Hit]:
    return (
        Hit(tag=t.key, line=t.line)
        for t in social.tags
        if t.attribute == "property" and t.key.startswith("twitter:")
    )


@TAB.page_rule(
    "social_repeated",
    OPPORTUNITY,
    scope=_PAGES,
    title="Sharing tag is repeated",
    why="Each site picks a different one.",
    fix="Let only one part of the template write these tags.",
    says="{tag} occurs {count} times.",
    harm=Harm.SLIGHT,
)
def social_tag_repeated(social: Social) -> Iterator[Hit]:
    if len(social.tags) > 1:
        counts = Counter(tag.key for tag in social.tags if tag.key in _SINGLE)
        yield from (Hit(tag=key, count=count) for key, count in counts.items() if count > 1)


@TAB.page_rule(
    "social_outside_head",
    WARNING,
    scope=_PAGES,
    version=2,
    title="Sharing tag is outside the head",
    why="Link previews are often made from the head alone.",
    fix="Move it into the head, above any element such as <div> or <img> that ends the head.",
    says="A browser puts {tag} (line {line}) in the body.",
    harm=Harm.SLIGHT,
    folds_into=wording.HEAD_ENDED,
)
def social_tag_outside_head(social: Social) -> Iterator[Hit]:
    strays = [tag for tag in social.tags if not tag.in_head and tag.value]
    in_head = {tag.key for tag in social.tags if tag.in_head} if strays else ()
    return (Hit(tag=tag.key, line=tag.line) for tag in strays if tag.key not in in_head)


TAB.site_rule(
    "social_title_duplicate",
    "social_duplicate_title",
    INFO,
    scope=_PAGES,
    needs=(Social,),
    compares=True,
    title="Sharing title is shared with other pages",
    why="Their previews look alike.",
    fix="Fill og:title from the page's own title.",
    says="{pages} pages have “{text}”, among them {other}",
    sql=wording.duplicates_sql("social", "coalesce(og_title, twitter_title)"),
    harm=Harm.SLIGHT,
    folds_into=(
        "app_shell_not_rendered",
        "soft_404",
        "url_variant_duplicate",
        "pagination_first_page_duplicate",
        "exact_duplicate_content",
        "near_duplicate_content",
    ),
)
TAB.site_rule(
    "social_description_duplicate",
    "social_duplicate_description",
    INFO,
    scope=_PAGES,
    needs=(Social,),
    compares=True,
    title="Sharing description is shared with other pages",
    why="Their previews look alike.",
    fix="Fill og:description from the page's own description.",
    says="{pages} pages have “{text}”, among them {other}",
    sql=wording.duplicates_sql("social", "coalesce(og_description, twitter_description)"),
    harm=Harm.SLIGHT,
)


@TAB.page_rule(
    "social_image_relative",
    WARNING,
    scope=_PAGES,
    title="Sharing image URL is not absolute",
    why="Most sites do not resolve it, and show no image.",
    fix="Write it with scheme and host.",
    says="“{text}” at line {line}.",
    harm=Harm.SLIGHT,
)
def social_image_relative(social: Social) -> Iterator[Hit]:
    return (
        Hit(text=t.value, line=t.line)
        for t in social.tags
        if t.key in SOCIAL_IMAGE_KEYS and t.value and not is_absolute(t.value)
    )


TAB.site_rule(
    "social_image_broken",
    "social_image_broken",
    WARNING,
    scope=_PAGES,
    needs=(Social,),
    title="Sharing image is broken or unsupported",
    why="Shared links get no image.",
    fix="Name a JPEG, PNG, GIF or WebP that answers 200.",
    says="{target} gives {answer}.",
    sql=f"""
        {faulty_targets("social_image", "endings.state = 'broken'")}
        UNION ALL SELECT source_id, image.address, coalesce(content_type, 'no type'), min(line)
        FROM {_IMAGES}
        WHERE coalesce(image_format, '') NOT IN ('jpeg', 'png', 'gif', 'webp') GROUP BY 1, 2
    """,
    unmeasured=_NOT_FETCHED,
    harm=Harm.SLIGHT,
)
TAB.site_rule(
    "social_image_too_large",
    "social_image_too_large",
    OPPORTUNITY,
    scope=_PAGES,
    needs=(Social,),
    title="Sharing image is too large",
    why="Some sites refuse an image over 5 MB.",
    fix="Save it at about 1200 × 630 pixels.",
    says="{target} has {kilobytes:,} KB.",
    sql=f"""
        SELECT DISTINCT source_id, image.address AS target, size_bytes / 1024 AS kilobytes
        FROM {_IMAGES}
        WHERE size_bytes > 1024 * :social_image_max_kb
    """,
    unmeasured=f"{_NOT_FETCHED} UNION ALL SELECT source_id,"
    f" 'the size of a sharing image is unknown' FROM {_IMAGES} WHERE size_bytes IS NULL",
    harm=Harm.SLIGHT,
)
TAB.site_rule(
    "social_image_poor_dimensions",
    "social_image_dimensions",
    OPPORTUNITY,
    scope=_PAGES,
    needs=(Social,),
    title="Sharing image is too small or the wrong shape",
    why="It is dropped, or cropped badly.",
    fix="Use about 1200 × 630 pixels.",
    says="{target} is {width} × {height}.",
    sql=f"""
        SELECT DISTINCT source_id, image.address AS target, image_width AS width,
          image_height AS height
        FROM {_IMAGES} JOIN social ON social.url_id = source_id
        WHERE min(width, height) < 200 OR twitter_card = 'summary_large_image'
          AND (rel LIKE 'twitter:%' OR twitter_image IS NULL) AND 1.0 * width / height NOT BETWEEN
            1.7 AND 2.1
    """,
    unmeasured=f"""
        {_NOT_FETCHED} UNION ALL SELECT source_id, 'the dimensions of a sharing image are unknown'
        FROM {_IMAGES} WHERE image_width IS NULL AND image_format IN ('jpeg', 'png', 'gif', 'webp')
    """,
    harm=Harm.SLIGHT,
)
