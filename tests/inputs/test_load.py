import re

import pytest

from superspider.inputs.config.credentials import Credentials, without_secrets
from superspider.inputs.config.load import merge, validate
from superspider.model.errors import InputError


def load(**given):
    return validate(merge(given))


def test_text_from_a_command_line_becomes_typed_values():
    config = load(concurrency="7", no_external="true", format="JSON", strip_param="a, b")
    assert (config.max_workers, config.no_external) == (7, True)
    assert (config.export_format, config.strip_param) == ("json", ("a", "b"))


def test_patterns_split_at_commas_outside_brackets():
    config = load(include=[r"/a\d{1,3},/b[,;]c", r"/d\,e"])
    assert config.include == (r"/a\d{1,3}", "/b[,;]c", r"/d\,e")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b'{"max_urls": 5, "max-depth": 2}'),
        ("a.json", '{"max_urls": 5, "max_depth": 2}'.encode("utf-16")),
        ("a.toml", b"\xef\xbb\xbfmax_urls = 5\r\nmax_depth = 2\r\n"),
        ("a.txt", b' {"max_urls": 5, "max_depth": 2}'),
    ],
)
def test_an_option_wins_over_the_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    config = load(config=tmp_path / name, max_urls=9)
    assert (config.max_urls, config.max_depth) == (9, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_is_read_in_the_encodings_that_a_list_is(tmp_path, encoding):
    (tmp_path / "settings").write_bytes('project_name = "Café crème"'.encode(encoding))
    assert load(config=tmp_path / "settings").project_name == "Café crème"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"max_url = 5", "The nearest is 'max_urls'"),
        (b"max_urls = ", "not valid TOML"),
        (b'{"max_urls": 5,}', "not valid JSON"),
        (b'{"max_urls": 5, "max_urls": 6}', "given twice"),
        (bytes(200), "not text"),
        (b"max_urls = true", "--max-urls"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "settings").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(config=tmp_path / "settings")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_urls": "-1"}, "--max-urls"),
        ({"concurrency": "0"}, "--concurrency"),
        ({"rate": "nan"}, "--rate"),
        ({"exclude": "*.pdf"}, "write .* for any text"),
        ({"resolve": "example.com"}, "HOST:IP"),
        ({"header": "X-Key: SECRET\r\nHost: other"}, "one line"),
        ({"header": "SECRET"}, "Name: value"),
        ({"auth": "SECRET"}, "user:password"),
        ({"cookie": "SECRET"}, "name=value"),
        ({"proxy": "socks5://me:SECRET@host"}, "only http"),
    ],
)
def test_a_bad_value_is_refused_without_repeating_a_secret(given, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        load(**given)
    assert "SECRET" not in str(refusal.value)


def test_stored_settings_hold_no_secret():
    headers = ["X-Key: SECRET", "Accept-Language: de"]
    config = load(auth="me:SECRET", cookie="s=SECRET", header=headers, proxy="me:SECRET@host:3128")
    assert "SECRET" not in str(without_secrets(config)) + repr(config)
    assert without_secrets(config)["header"] == ["Accept-Language: de"]


@pytest.mark.parametrize(
    ("origin", "address", "expected"),
    [
        ("http://example.com", "https://example.com/", True),
        ("https://example.com", "http://example.com/", False),
        ("https://example.com", "https://www.example.com/", False),
        ("https://example.com", "https://example.com:8443/", False),
    ],
)
def test_credentials_stay_with_their_host_and_never_downgrade(origin, address, expected):
    assert Credentials(load(auth="a:b"), [origin]).go_to(address) is expected
