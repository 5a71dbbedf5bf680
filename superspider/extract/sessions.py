"""Take session ids out of a page's links. Each visit would otherwise make every URL anew."""

import re
from collections import defaultdict

from superspider.extract.dom import Page
from superspider.model.facts.page import Link
from superspider.model.urls.address import path_of, strip_parameters

_TOKEN = re.compile(r"[?&;]([\w.-]{1,40})=(?!masked-)(?=[^&;]*\d)([\w.,%!-]{16,200})(?=[&;?]|$)")
_SURE = re.compile(r"[a-z]*sess(?:ion)?_?id\w*|oscsid|zenid|cftoken", re.IGNORECASE)
_LIKELY = re.compile(r"s|[a-z]*_?sid|sess(?:ion)?", re.IGNORECASE)


def without_session_ids(page: Page, links: list[Link]) -> list[Link]:
    """A parameter is one by its name, or because the response sets a cookie of that name."""
    paths: dict[tuple[str, str], set[str]] = defaultdict(set)
    for address in (link[0] for link in links if "=" in link[0]):
        for token in _TOKEN.findall(address):
            if page.is_own(address):
                paths[token].add(path_of(address))
    if not paths:
        return links
    cookies = [line.partition("=")[0].lower() for line in page.response.header_values("set-cookie")]
    names = sorted(
        {
            name
            for (name, _), carriers in paths.items()
            if _SURE.fullmatch(name)
            or any(
                re.split(r"[_.-]", cookie)[-1] == name.lower() or cookie == name.lower()
                for cookie in cookies
            )
            or (_LIKELY.fullmatch(name) and len(carriers) > 1)
        }
    )
    for name in names:
        page.note("session_id", None, name)

    def stripped(address: str) -> str:
        if "=" not in address or not page.is_own(address):
            return address
        for name in names:
            address = re.sub(rf";{re.escape(name)}=[^;?/]*", "", address)
        return strip_parameters(address, tuple(names))

    return [(stripped(link[0]), *link[1:]) for link in links] if names else links
