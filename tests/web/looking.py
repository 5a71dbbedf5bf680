"""What every page of the dashboard must hold to."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

expect.set_options(timeout=20_000)
# The dark theme changes nothing but colours.
GRAVE_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"], preload: false,
        ...matchMedia("(prefers-color-scheme: dark)").matches && {runOnly: ["color-contrast", "link-in-text-block"]}}))
    .violations.filter(each => ["serious", "critical"].includes(each.impact))
    .map(each => [each.id, each.nodes[0].html])"""


def assert_sound(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    assert page.evaluate(GRAVE_VIOLATIONS) == []
    assert (
        page.locator("main :is(img:not(.shots *), script, iframe), a[href^='javascript']").count()
        == 0
    )
    assert page.evaluate("(main = document.querySelector('main')).scrollWidth <= main.clientWidth")


def visit(page, board, path):
    page.goto(board.link(board.crawl + path))
    expect(page.locator("main h1")).to_be_visible()
