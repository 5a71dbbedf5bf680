"""A folder answers as it will once its host has read its settings."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.model.errors import InputError
from superspider.workflows.local_site.folder import folder_site

REDIRECTS = """# Old addresses
/old   /about
/café  /about  302  # With a comment.
/docs/*  /guide/:splat
/blog/:year/:slug  /posts/:slug  308
/item id=:id  /items/:id
/about  /nowhere
/guide/  /about  301!
/app/*  /index.html  200
/retired  /index.html  410
/  /de  302  Language=de
/api/*  https://example.org/:splat  200
"""


@pytest.fixture
def built(tmp_path):
    (tmp_path / "dist/guide").mkdir(parents=True)
    for name in ("index.html", "about.html", "guide/index.html"):
        (tmp_path / "dist" / name).write_text(name)
    return tmp_path / "dist"


def answers(folder, targets):
    site = folder_site(folder)
    replies = (site("", target) for target in targets.split())
    return [f"{reply.status} {reply.headers.get('Location', '')}".strip() for reply in replies]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_redirects_file(built, encoding):
    (built / "_redirects").write_text(REDIRECTS, encoding, newline="\r\n")
    asked = "/old/?a=1 /caf%C3%A9 /docs/a/b /blog/2025/tea /item?id=7 /item /about /about/ /guide/ /app/x /retired /"
    assert answers(built, asked) == [
        *("301 /about?a=1", "302 /about", "301 /guide/a/b", "308 /posts/tea", "301 /items/7"),
        *("404", "200", "301 /about", "301 /about", "200", "410", "200"),
    ]


def test_netlify_toml_counts_only_for_the_folder_that_it_publishes(built):
    rule = '[[redirects]]\nfrom = "/old/*"\nto = "/:splat"\n'
    for published, answer in (("dist/", "301 /about"), ("other", "404")):
        (built.parent / "netlify.toml").write_text(f'[build]\npublish = "{published}"\n{rule}')
        assert answers(built, "/old/about") == [answer]


def test_vercel_json(built):
    settings = {
        "cleanUrls": True,
        "trailingSlash": False,
        "redirects": [
            {"source": "/docs/:path*", "destination": "/guide/:path*"},
            {"source": "/post/:id(\\d+)", "destination": "/p/:id", "permanent": False},
            {"source": "/", "destination": "/de", "has": [{"type": "cookie", "key": "de"}]},
        ],
        "rewrites": [{"source": "/app/(.*)", "destination": "/"}],
    }
    (built.parent / "vercel.json").write_text(json.dumps(settings))
    assert answers(built, "/about.html /guide/ /guide /docs/a/b /post/7 /post/x /app/x /") == [
        *("308 /about", "308 /guide", "200", "308 /guide/a/b", "307 /p/7", "404", "200", "200")
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("vercel.json", '{"redirects": [{"source": "/a"}]}', "lacks 'destination'"),
        ("vercel.json", "{", "line 1"),
        ("netlify.toml", "redirects = 3", "is not valid"),
    ],
)
def test_settings_that_cannot_be_read_are_named(built, name, text, cause):
    (built / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        folder_site(built)


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@given(st.lists(st.sampled_from([*REDIRECTS.split(), "/a", "/:a", "*", "(", "\\", *"   \n"])))
def test_any_redirects_file_gives_an_answer_that_can_be_sent(empty, pieces):
    (empty / "_redirects").write_text("".join(pieces), "utf-8")
    assert all(each.isascii() and each.isprintable() for each in answers(empty, "/a /a/b /docs/é"))


def test_a_link_that_works_once_deployed_does_not_fail_the_gate(crawler, built):
    (built / "_redirects").write_text(REDIRECTS, "utf-8")
    (built / "index.html").write_text("<title>Home</title><a href=/old>a</a><a href=/api/x>b</a>")
    (built / "about.html").write_text("<title>About</title>Us")
    folder, origin = crawler.new_folder(), "https://example.com"
    options = ("--base-url", origin, "--output", folder, "--format", "json", "--fail-on", "error")
    site = crawler.run(built, *options, folder=folder, origin=origin)
    assert (site.code, site["/old"]["status_code"], site.skip("/api/x")) == (
        0,
        301,
        "not_in_folder",
    )
