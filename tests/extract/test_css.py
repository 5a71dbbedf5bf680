import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from superspider.extract.css import named_in
from tests.reading import links

RULES = [
    "a{background:url(a.png)}",
    "b { content: '}'; background: URL( \"b c.png\" ) }",
    "/* i{background:url(comment.png)} */",
    "q::after{content:'url(text.png)'}",
    "@media print{p{list-style:url('d.png')}}",
    "u{background:url(data:image/png;base64,AAAA/+==)}",
    "\n",
]


def test_imports_fonts_and_images_with_their_lines():
    sheet = """@import "a.css" screen; @namespace url(http://www.w3.org/1999/xhtml);
        @font-face { src: url(f.eot); src: url(f.eot?#iefix), url(f.woff2), url(f.ttf) }
        p { behavior: url(pie.htc); mask: url(#m);
            background: image-set("i.png" 1x, url(../j.png) 2x) }"""
    found = links(sheet, type="text/css")
    assert [(link[0].removeprefix("https://example.com"), link[1], link[5]) for link in found] == [
        ("/dir/a.css", "stylesheet", 1),
        ("/dir/f.woff2", "font", 2),
        ("/dir/i.png", "image", 4),
        ("/j.png", "image", 4),
    ]


def _urls(tokens):
    for token in tokens:
        if token.type == "url":
            yield token.value
        elif token.type == "function":
            yield token.arguments[1].value if token.name == "URL" else token.arguments[0].value
        else:
            yield from _urls(getattr(token, "content", ()))


@given(st.lists(st.sampled_from(RULES)).map("".join))
def test_reading_piece_by_piece_finds_what_reading_it_whole_does(sheet):
    whole = _urls(tinycss2.parse_component_value_list(sheet))
    expected = [url for url in whole if not url.startswith("data:")]
    assert [named.href for named in named_in(sheet)] == expected


@given(st.lists(st.sampled_from([*RULES, *"{}()\"'\\;:", "/*", "url(", "@import "])).map("".join))
def test_a_broken_sheet_names_only_what_is_in_it(sheet):
    assert all(0 < named.line <= sheet.count("\n") + 1 for named in named_in(sheet))
