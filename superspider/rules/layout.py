"""The rules of other tabs that need to see the page in a browser."""

from collections.abc import Iterator

from superspider.inputs.config.model import Config
from superspider.model.facts.browser import Layout, Phone, RenderAttempt, Rendering
from superspider.model.facts.crawl import Redirect
from superspider.rules import amp, images, mobile, response_codes, security, structured_data
from superspider.rules.registry import ERROR, INFO, OPPORTUNITY, WARNING, Hit, Scope
from superspider.rules.rendering import needs_render

_INJECTED_HOSTS = 5
_OVERFLOW_PX = 5
_SMALL_TEXT_PERCENT = 40


def _needs_phone(config: Config) -> str | None:
    return None if config.renders_phone else "it needs --render-mobile"


@response_codes.TAB.page_rule(
    "javascript_redirect",
    WARNING,
    scope=Scope.PAGE,
    requires=needs_render,
    title="Page redirects with a script",
    why="Only crawlers that run scripts follow it, and late.",
    fix="Answer with a 301 instead.",
    says="A script goes on to {target}",
)
def javascript_redirect(redirect: Redirect, _: RenderAttempt) -> Iterator[Hit]:
    if redirect.redirect_type == "javascript":
        yield Hit(target=redirect.redirect_url)


@images.TAB.page_rule(
    "oversized",
    OPPORTUNITY,
    scope=Scope.PAGE,
    requires=needs_render,
    title="Image is larger than it is shown",
    why="Visitors wait for pixels that they never see.",
    fix="Offer it in several sizes with srcset.",
    says="{image} is {natural} and is shown at {shown}. About {spare_kb} KB would be spared.",
)
def image_larger_than_displayed(layout: Layout) -> Iterator[Hit]:
    return (image._asdict() for image in layout.oversized)


@images.TAB.page_rule(
    "background",
    INFO,
    scope=Scope.PAGE,
    requires=needs_render,
    title="Image is only a CSS background",
    why="Google does not index background images.",
    fix="If it should be found, show it with <img>.",
    says="{image}",
)
def image_css_background_only(layout: Layout) -> Iterator[Hit]:
    return (Hit(image=image) for image in layout.backgrounds)


@images.TAB.page_rule(
    "lazy_lcp",
    OPPORTUNITY,
    scope=Scope.PAGE,
    requires=needs_render,
    title="The largest image is loaded lazily",
    why="The browser asks for it late, which delays the largest paint.",
    fix='Remove loading="lazy" from it.',
    says="{image}",
)
def lcp_image_lazy_loaded(layout: Layout) -> Iterator[Hit]:
    if layout.lazy_lcp:
        yield Hit(image=layout.lazy_lcp)


@security.TAB.page_rule(
    "offscreen_links",
    WARNING,
    scope=Scope.PAGE,
    requires=needs_render,
    title="Links to other sites are placed off the page",
    why="Hidden links break Google's spam policies.",
    fix="Show them, or remove them.",
    says="A link that no visitor sees leads to {target}",
)
def offscreen_external_links(layout: Layout) -> Iterator[Hit]:
    if len(layout.offscreen_links) < _INJECTED_HOSTS:
        yield from (Hit(target=address) for address in layout.offscreen_links)


@security.TAB.page_rule(
    "injected_links",
    ERROR,
    scope=Scope.PAGE,
    requires=needs_render,
    title="Page may hold injected links",
    why="Many hidden links to other sites are the usual mark of a hacked one.",
    fix="Find what writes them, remove it, and change the site's passwords.",
    says="A link that no visitor sees leads to {target}",
)
def link_injection_suspected(layout: Layout) -> Iterator[Hit]:
    if len(layout.offscreen_links) >= _INJECTED_HOSTS:
        yield from (Hit(target=address) for address in layout.offscreen_links)


@structured_data.TAB.page_rule(
    "price_mismatch",
    WARNING,
    requires=needs_render,
    title="Marked-up price is not on the page",
    why="Google may withdraw rich results for markup that visitors cannot see.",
    fix="Write both prices from the same source.",
    says="The markup says {price}.",
)
def rich_result_price_not_on_page(layout: Layout) -> Iterator[Hit]:
    return (Hit(price=price) for price in layout.unseen_prices)


@amp.TAB.page_rule(
    "rendered_only_link",
    WARNING,
    requires=needs_render,
    title="AMP link comes only from a script",
    why="The AMP version is discovered from the raw HTML.",
    fix="Put the amphtml link in the HTML.",
    says="Only the rendered page has it.",
)
def amp_link_only_after_render(page: Rendering) -> Iterator[Hit]:
    if tuple(page.has_amphtml) == (False, True):
        yield Hit()


@mobile.TAB.page_rule(
    "horizontal_overflow",
    WARNING,
    requires=_needs_phone,
    title="Page is wider than a phone",
    why="Visitors must scroll sideways or zoom to read it.",
    fix="Give wide tables, images and boxes a max-width of 100%.",
    says="It is {pixels} px wider than a screen of 375.",
    folds_into=("viewport_missing",),
)
def content_wider_than_screen(phone: Phone) -> Iterator[Hit]:
    if phone.mobile_overflow_px > _OVERFLOW_PX:
        yield Hit(pixels=phone.mobile_overflow_px)


@mobile.TAB.page_rule(
    "small_tap_targets",
    OPPORTUNITY,
    requires=_needs_phone,
    title="Controls are too small to tap",
    why="A finger hits the neighbour instead.",
    fix="Make them 24 px each way, or set them further apart.",
    says="{text}",
    folds_into=("viewport_missing",),
)
def tap_targets_too_small(phone: Phone) -> Iterator[Hit]:
    return (Hit(text=target) for target in phone.tap_targets)


@mobile.TAB.page_rule(
    "small_font",
    OPPORTUNITY,
    requires=_needs_phone,
    title="Text is too small on a phone",
    why="Visitors must zoom to read it.",
    fix="Set body text to 16 px, and nothing under 12.",
    says="{percent}% of the text is under 12 px.",
    folds_into=("viewport_missing",),
)
def font_too_small(phone: Phone) -> Iterator[Hit]:
    if phone.small_text_percent > _SMALL_TEXT_PERCENT:
        yield Hit(percent=phone.small_text_percent)


@mobile.TAB.page_rule(
    "render_mismatch",
    WARNING,
    requires=_needs_phone,
    title="Page renders differently on a phone",
    why="Google indexes what a phone gets.",
    fix="Give phones the same text, links and signals.",
    says="As a phone, it has {fault}.",
)
def mobile_rendering_differs(phone: Phone) -> Iterator[Hit]:
    return (Hit(fault=loss) for loss in phone.losses)
