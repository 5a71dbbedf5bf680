import pytest
from hypothesis import given
from hypothesis import strategies as st

from superspider.model.urls.address import (
    host_of,
    origin_of,
    resolve,
    strip_parameters,
    target_of,
    typed,
)
from superspider.model.urls.hosts import registrable_domain
from superspider.model.urls.scope import SiteHosts


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("example.com", "https://example.com/"),
        ("  Example.COM/Path#top ", "https://example.com/Path"),
        ("example.com:8080/a", "http://example.com:8080/a"),
        ("example.com:80", "http://example.com/"),
        ("example.com:443", "https://example.com/"),
        ("localhost", "http://localhost/"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("//example.com/a", "https://example.com/a"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("HTTP://example.com", "http://example.com/"),
    ],
)
def test_a_typed_url_gets_the_scheme_that_was_meant(text, address):
    assert typed(text) == (address, None)


@pytest.mark.parametrize(
    "text", ["", "/path", "ftp://example.com", "file:///etc/passwd", "a b", "http://"]
)
def test_other_text_is_no_address(text):
    assert typed(text) is None


def test_a_login_is_taken_out_of_the_address():
    assert typed("https://me:p%40ss@example.com/a@b") == ("https://example.com/a@b", "me:p@ss")


def test_stripping_keeps_the_other_parameters_as_written():
    address = "https://example.com/?b=%2f&UTM_Source=x&a&tag[]=1"
    assert strip_parameters(address, ["utm_*", "tag[]"]) == "https://example.com/?b=%2f&a"
    assert strip_parameters("https://example.com/?sid=1", ["sid"]) == "https://example.com/"
    assert strip_parameters("https://example.com/?", ["sid"]) == "https://example.com/?"


def test_a_site_is_its_host_and_the_www_twin():
    hosts = SiteHosts(["example.co.uk"])
    assert "www.example.co.uk" in hosts
    assert "shop.example.co.uk" not in hosts
    assert "example.co.uk:8080" not in hosts


def test_subdomains_stop_at_the_registrable_domain():
    hosts = SiteHosts(["www.example.co.uk", "me.github.io", "127.0.0.1"], subdomains=True)
    assert "a.shop.example.co.uk" in hosts
    assert not any(host in hosts for host in ("other.co.uk", "you.github.io", "10.0.0.1"))
    assert registrable_domain("[::1]:80") == "::1"


@given(st.text(alphabet="ab./:?#@%\\ \tü[]h", max_size=20))
def test_an_address_is_stable_and_splits_cleanly(href):
    if address := resolve("https://example.com/a/b?c", href):
        assert resolve(address, address) == address
        assert origin_of(address) + target_of(address) == address
        assert "#" not in address
        assert "@" not in host_of(address)
