from hypothesis import given
from hypothesis import strategies as st

from superspider.crawler.download.aiohttp_internals import tidy

GOOD = [b"Server: x", b"Link: </a>; rel=next", b"X-Empty: "]
BAD = [b"no colon", b"bad name: x", b": nameless", b"Content-Length: 5"]


@given(st.lists(st.sampled_from(GOOD + BAD)), st.sampled_from([b"\r\n", b"\n"]))
def test_good_fields_survive_in_order_with_one_length(lines, end):
    head = end.join([b"HTTP/1.1 200 OK", b"content-length : 5", *lines])
    kept = [line for line in lines if line in GOOD]
    assert tidy(head).split(b"\r\n") == [b"HTTP/1.1 200 OK", *kept, b"Content-Length: 5", b"", b""]
