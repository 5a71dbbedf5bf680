"""The Images tab. Faults of an <img> sit on its page, and faults of a file on the file."""

import re
from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.crawl import Fetch
from superspider.model.facts.files import ImageFile
from superspider.model.facts.page import Image, Images
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope, Tab
from superspider.rules.repair import Effort, Harm
from superspider.rules.shared_sql import faulty_targets, unknown_targets

TAB = Tab(
    "images",
    "Images",
    Scope.PAGE,
    "status_code content_type size_bytes image_format image_width image_height used_by image_count"
    " images_without_alt",
    rows="response.kind = 'image'",
)
_NOT_DESCRIPTIVE = re.compile(
    r"\S+\.(?:jpe?g|png|gif|webp|avif|svg)|(?:img|dsc|image|photo|screenshot)[-_ ]?\d+"
    r"|image|img|photo|picture|pic|graphic|thumbnail|placeholder|untitled|alt|bild|foto|imagen",
    re.IGNORECASE,
)
_OVER = "coalesce(size_bytes, transfer_bytes, read_bytes) > 1024 * :image_max_kb"
_SIZE_UNKNOWN = """
    SELECT url_id, 'the size of the image is unknown' FROM image_file JOIN scope USING (url_id)
    JOIN response USING (url_id) WHERE coalesce(size_bytes, transfer_bytes) IS NULL
"""
_SHOWN = "EXISTS (SELECT 1 FROM links WHERE target_id = scope.url_id AND kind = 'image')"
_ICONS = (
    "FROM links LEFT JOIN endings ON url_id = target_id WHERE source_id = :landing_id"
    " AND kind = 'icon'"
)


def _seen(images: Images) -> Iterator[Image]:
    """All but tracking pixels."""
    return (i for i in images.images if not (i.width in ("0", "1") and i.height in ("0", "1")))


def _hit(image: Image) -> Hit:
    return Hit(image=image.src or next(iter(image.srcset), "An image"), line=image.line)


@TAB.page_rule(
    "missing_alt_attribute",
    WARNING,
    version=2,
    title="Image has no alt attribute",
    why="Screen readers read out the file name instead, and image search has nothing to go by.",
    fix='Describe the image in alt, or write alt="" if it is only decoration.',
    says="{image} at line {line}.",
    effort=Effort.WORDING,
)
def image_missing_alt_attribute(images: Images) -> Iterator[Hit]:
    return (_hit(image) for image in _seen(images) if image.alt is None and not image.decorative)


@TAB.page_rule(
    "missing_alt_text",
    OPPORTUNITY,
    title="Image has blank alt text",
    why="That is right for decoration, and hides any other image from screen readers and image"
    " search.",
    fix='Describe it, or confirm that it is decoration with role="presentation".',
    says="{image} at line {line}.",
    effort=Effort.WORDING,
)
def image_missing_alt_text(images: Images) -> Iterator[Hit]:
    return (
        _hit(i)
        for i in _seen(images)
        if i.alt is not None and not i.alt.strip() and not i.decorative
    )


@TAB.page_rule(
    "alt_over_max_characters",
    OPPORTUNITY,
    title="Alt text is too long",
    why="A listener cannot skim it, and it may look stuffed with keywords.",
    fix="Keep to a sentence, and put the rest in a caption.",
    says="{length} characters, over {limit}, for {image} at line {line}.",
    effort=Effort.WORDING,
    harm=Harm.SLIGHT,
)
def image_alt_too_long(images: Images, limits: Config) -> Iterator[Hit]:
    for image in images.images:
        if (length := len(" ".join((image.alt or "").split()))) > limits.alt_max_chars:
            yield Hit(_hit(image), length=length, limit=limits.alt_max_chars)


@TAB.page_rule(
    "alt_not_descriptive",
    OPPORTUNITY,
    title="Alt text describes nothing",
    why="A file name or the word “image” helps nobody.",
    fix="Say what the image shows.",
    says="“{text}” for {image} at line {line}.",
    effort=Effort.WORDING,
)
def image_alt_not_descriptive(images: Images) -> Iterator[Hit]:
    return (
        Hit(_hit(i), text=i.alt)
        for i in images.images
        if i.alt and _NOT_DESCRIPTIVE.fullmatch(i.alt.strip())
    )


@TAB.page_rule(
    "missing_title_attribute",
    INFO,
    off_by_default=True,
    title="Image has no title attribute",
    why="Search engines do not ask for one. It only gives a tooltip.",
    fix="Add one if your house style wants it.",
    says="{image} at line {line}.",
)
def image_missing_title_attribute(images: Images) -> Iterator[Hit]:
    return (_hit(image) for image in _seen(images) if not image.has_title)


TAB.site_rule(
    "image_broken",
    "broken",
    ERROR,
    needs=(Images,),
    version=2,
    title="Page shows a broken image",
    why="Visitors see a gap or an error icon.",
    fix="Restore the file, or fix the URL.",
    says="{target} at line {line} gives {answer}.",
    sql=faulty_targets("image", "gone AND position <> 'css'"),
    unmeasured=unknown_targets("image", "an image", "position <> 'css'"),
)


@TAB.page_rule(
    "missing_source",
    OPPORTUNITY,
    title="Image has no source in the HTML",
    why="Google runs the script and sees the image. Crawlers that run no scripts do not.",
    fix='Put the URL in src, and use loading="lazy" to defer it.',
    says="The <img> at line {line} gets its src from a script, and has no <noscript> copy.",
)
def image_source_missing(images: Images) -> Iterator[Hit]:
    return (Hit(line=image.line) for image in _seen(images) if not image.has_source)


TAB.note_rule(
    "picture_without_img",
    "picture_without_img",
    WARNING,
    "picture_without_img",
    title="Picture has no img inside",
    why="A <picture> shows nothing by itself.",
    fix="Add an <img> with src and alt after the <source> elements.",
    says="The <picture> at line {line}.",
)

TAB.site_rule(
    "image_file_too_large",
    "over_max_size",
    OPPORTUNITY,
    scope=Scope.ANY,
    needs=(Fetch, ImageFile),
    compares=True,
    title="Image file is large",
    why="Large images are the commonest cause of slow pages.",
    fix="Scale it to the size at which it is shown, and compress it.",
    says="{kilobytes} KB, over {limit}.",
    sql=f"""
        SELECT url_id, coalesce(size_bytes, transfer_bytes, read_bytes) / 1024 AS kilobytes,
          :image_max_kb AS "limit"
        FROM image_file JOIN scope USING (url_id) JOIN response USING (url_id) WHERE {_OVER}
    """,
    unmeasured=_SIZE_UNKNOWN,
)


@TAB.page_rule(
    "missing_dimensions",
    OPPORTUNITY,
    title="Image has no width and height",
    why="Unless a stylesheet reserves its space, the page jumps when it arrives.",
    fix="Add width and height attributes in the image's proportions.",
    says="{image} at line {line}.",
    harm=Harm.SLIGHT,
)
def image_missing_dimensions(images: Images) -> Iterator[Hit]:
    return (_hit(i) for i in images.images if not (i.width and i.height) and not i.has_aspect_ratio)


TAB.site_rule(
    "image_legacy_format",
    "legacy_format",
    OPPORTUNITY,
    scope=Scope.ANY,
    needs=(Fetch, ImageFile),
    compares=True,
    title="Large image is in an old format",
    why="WebP or AVIF gives the same picture in fewer bytes.",
    fix="Convert it, or offer a modern copy through <picture>.",
    says="A {format} of {kilobytes} KB, with no WebP or AVIF offered.",
    sql=f"""
        SELECT url_id, upper(image_format) AS format,
          coalesce(size_bytes, transfer_bytes, read_bytes) / 1024 AS kilobytes
        FROM image_file JOIN scope USING (url_id) JOIN response USING (url_id)
        JOIN protections USING (url_id)
        WHERE image_format IN ('jpeg', 'png', 'gif') AND {_OVER} AND NOT varies_by_accept(vary)
          AND EXISTS (
            SELECT 1 FROM links WHERE target_id = scope.url_id AND kind = 'image' AND rel = '')
    """,
    unmeasured=_SIZE_UNKNOWN,
    harm=Harm.SLIGHT,
)

TAB.site_rule(
    "image_format_not_indexable",
    "unsupported_format",
    WARNING,
    scope=Scope.ANY,
    needs=(Fetch, ImageFile),
    compares=True,
    title="Image is in a format that Google skips",
    why="Image search takes BMP, GIF, JPEG, PNG, WebP, SVG and AVIF. Most browsers show little"
    " else.",
    fix="Convert it to one of those.",
    says="It is {format}.",
    sql=f"""
        SELECT url_id, image_format AS format FROM image_file JOIN scope USING (url_id)
        WHERE image_format NOT IN ('bmp', 'x-ms-bmp', 'gif', 'jpeg', 'png', 'webp', 'svg', 'avif')
          AND image_format NOT LIKE '%icon' AND {_SHOWN}
    """,
)

TAB.site_rule(
    "favicon_unavailable",
    "favicon",
    OPPORTUNITY,
    scope=Scope.SITE,
    title="Site has no favicon that Google can fetch",
    why="Search results show a blank globe beside the site's name.",
    fix='Add <link rel="icon"> to the home page, and allow the file in robots.txt.',
    says="{cause}.",
    sql=f"""
        SELECT url_id, 'No declared icon answers and is allowed' AS cause FROM scope
        WHERE EXISTS (SELECT 1 {_ICONS}) AND NOT EXISTS (SELECT 1 {_ICONS} AND state IS NOT 'broken'
            AND target_id NOT IN (SELECT url_id FROM robots_access WHERE NOT googlebot_allowed))
        UNION ALL
        SELECT url_id, 'None is declared, and /favicon.ico gives no image' FROM scope, probes
        WHERE name = 'favicon' AND done AND (problem LIKE '%forbids it'
            OR problem IS NULL AND (status_code IS NOT 200 OR kind = 'html'))
    """,
    unmeasured=f"""
        SELECT url_id, 'no icon was fetched' FROM scope
        WHERE NOT EXISTS (SELECT 1 {_ICONS} AND state IS NOT 'unknown')
          AND NOT EXISTS (SELECT 1 FROM probes WHERE name = 'favicon' AND done AND problem IS NULL)
    """,
    harm=Harm.SLIGHT,
)
