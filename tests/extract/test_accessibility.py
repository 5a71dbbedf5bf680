import pytest

from superspider.extract.rendered import csp_weaknesses
from superspider.model.facts.browser import Accessibility
from superspider.rules.accessibility import WITHOUT_A_BROWSER
from tests.reading import read

CASES = {
    "area-alt": ("<map><area href=/></map>", "<map><area href=/ alt=Home></map>"),
    "button-name": ("<button> </button>", "<button><img alt=Go></button>"),
    "color-contrast": (
        "<p style='COLOR:#ccc; background: white'>a",
        "<p style='color:#333;background-color:rgb(255, 255, 255)'>a",
    ),
    "duplicate-id-aria": ("<label for=a>A</label><input id=a><b id=a>", "<b id=a></b><b id=a>"),
    "empty-heading": ("<h2></h2>", "<h2 hidden></h2>"),
    "frame-title": ("<iframe></iframe>", "<iframe title=Map></iframe>"),
    "heading-order": ("<h3>a</h3>", "<h2>a</h2><h3>b</h3><h2>c</h2>"),
    "image-alt": ("<img src=a>", "<img src=a alt>"),
    "input-button-name": ("<input type=button>", "<input type=submit>"),
    "input-image-alt": ("<input type=IMAGE>", "<input type=image alt=Go>"),
    "label": ("<input>", "<label>Name <input></label><input type=hidden>"),
    "landmark-no-duplicate-main": ("<div role=main></div>", "<main hidden></main>"),
    "link-name": ("<a href=/><img alt=''></a>", "<a href=/ aria-label=Home></a>"),
    "listitem": ("<div><li>a</div>", "<ol><li>a</ol>"),
    "meta-viewport": (
        "<meta name=viewport content='user-scalable = no'>",
        "<meta name=viewport content=maximum-scale=10>",
    ),
    "select-name": ("<select></select>", "<label for=s>Size</label><select id=s></select>"),
    "tabindex": ("<b tabindex=2>a</b>", "<b tabindex=0>a</b><b tabindex=-1>a</b>"),
}
SOUND = "<html lang=en><title>A</title><main><h1>A</h1></main>"
WHOLE_PAGES = {
    "document-title": SOUND.replace("<title>A", "<title> "),
    "html-has-lang": SOUND.replace(" lang=en", ""),
    "html-lang-valid": SOUND.replace("=en", "=english"),
    "landmark-one-main": SOUND.replace("main", "div"),
    "page-has-heading-one": SOUND.replace("h1", "h2"),
}


def broken(markup):
    return [each.rule for each in read(Accessibility, markup, accessibility=True).violations]


@pytest.mark.parametrize("rule", WITHOUT_A_BROWSER)
def test_a_check_fires_and_passes(rule):
    faulty, sound = (SOUND + each for each in CASES.get(rule, ("", "")))
    assert (broken(WHOLE_PAGES.get(rule, faulty)), broken(sound)) == ([rule], [])


@pytest.mark.parametrize(
    ("policies", "weaknesses"),
    [
        ([], ["there is no policy"]),
        (["default-src 'self'"], []),
        (["default-src 'self' 'UNSAFE-INLINE'"], ["inline scripts may run"]),
        (["default-src 'unsafe-inline' 'nonce-a'; base-uri 'none'"], []),
        (["default-src https:"], ["scripts may come from any host"]),
        (["default-src *", "script-src 'self'"], []),
        (["default-src 'self'; default-src *"], []),
    ],
)
def test_weaknesses_of_a_content_security_policy(policies, weaknesses):
    assert list(csp_weaknesses(policies)) == weaknesses
