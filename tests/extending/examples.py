"""The examples of docs/extending.md, as the files that their first lines name."""

import re

from tests.running import ROOT
from tests.serving import page

EXAMPLES = dict(
    re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.S)
)


def write_examples(folder, *names):
    for name in names:
        (folder / name).write_text(EXAMPLES[name], encoding="utf-8")
    return [folder / name for name in names]


def product(price, title="Tea | Acme"):
    return page(title=title, body=f'<p class="price" data-currency="USD">{price}</p>')


SHOP = {
    "/": page("/a", "/b", "/c", "/free", "/dear", "/ask", "/gone", title="Home"),
    **{f"/{name}": product("$4.50") for name in "abc"},
    "/free": product("$0"),
    "/dear": product("$1,200.00"),
    "/ask": product("On request"),
}
