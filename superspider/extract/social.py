"""Open Graph and card tags."""

from superspider.extract.dom import MAX_ITEMS, Page, collapse, in_head
from superspider.model.facts.markup import SOCIAL_IMAGE_KEYS, Social, SocialTag
from superspider.model.facts.page import Link


def read(page: Page) -> tuple[Social, list[Link]]:
    tags = []
    for element in page.elements("meta"):
        for attribute in ("name", "property"):
            key = (element.attr(attribute) or "").strip().lower()
            if key.startswith(("og:", "twitter:")):
                value = collapse(element.attr("content") or "")
                tags.append(SocialTag(key, value, attribute, element.source_line, in_head(element)))
                break
    del tags[MAX_ITEMS:]
    first = {tag.key: tag.value for tag in reversed(tags) if tag.value}.get
    links = [
        (address, "social_image", "", tag.key, "head", tag.line or 0)
        for tag in tags
        if tag.key in SOCIAL_IMAGE_KEYS and tag.value and (address := page.follow(tag.value))
    ]
    url = first("og:url")
    social = Social(
        og_title=first("og:title"),
        og_description=first("og:description"),
        og_type=first("og:type"),
        og_url=url and (page.resolve(url) or url),
        og_image=first("og:image") or first("og:image:url"),
        twitter_card=first("twitter:card"),
        twitter_title=first("twitter:title"),
        twitter_description=first("twitter:description"),
        twitter_image=first("twitter:image") or first("twitter:image:src"),
        tags=tuple(tags),
    )
    return social, links
