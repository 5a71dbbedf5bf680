"""Run the real dashboard, and a site with something for each of its views."""

import json
import re
import signal
from contextlib import contextmanager

import requests

from tests.running import wait_until
from tests.serving import Reply, page, redirect

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
_STORY = " ".join(f"word{n}" for n in range(80))
SEGMENTS = json.dumps([{"name": "Shop", "pattern": "/shop/"}])
SITE = {
    "/": page("/marked", "/old", "/gone", "/hidden", "/copy/a", "/copy/b", "/shop/", "/untitled", title="Home"),
    "/marked": page(
        "javascript:alert(3)",
        "/<b>folder/x",
        title=MARKUP.replace("<", "&lt;"),
        head='\n<link rel="canonical" href="javascript:alert(4)<img src=x>">\n'
        '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "<b>Thing"}</script>',
        body=f"<h1>{MARKUP.replace('<', '&lt;')}</h1>\n<p>A needle in Köln",
        headers=[("X-Note", MARKUP)],
    ),
    "/old": redirect("/older"),
    "/older": redirect("/shop/", 302),
    "/gone": Reply("Gone", 404),
    "/hidden": page(head='<meta name="robots" content="noindex">'),
    "/untitled": page(title=None),
    "/copy/a": page(title="=1+1", body=_STORY),
    "/copy/b": page(title="Copy", body=_STORY),
    "/shop/": page(*(f"/shop/{n}" for n in range(250)), title="Shop"),
    **{f"/shop/{n}": page(title=f"Item {n:03}", body="tea " * n) for n in range(250)},
}  # fmt: skip


class Dashboard:
    def __init__(self, process):
        self.process = process
        lines = iter(process.stdout.readline, "")
        self.address = next(m[1] for line in lines if (m := re.search(r"is at (\S+)", line)))
        self.origin = self.address.partition("?")[0].rstrip("/")
        self.http = requests.Session()
        self.http.trust_env = False
        self.token = self.address.partition("?token=")[2]
        self.http.headers["Authorization"] = f"Bearer {self.token}"

    def link(self, path):
        return f"{self.origin}{path}{'&' if '?' in path else '?'}token={self.token}"

    def ask(self, path, method="GET", headers=None, body=None, **params):
        address = f"{self.origin}/api{path}"
        return self.http.request(method, address, params=params, headers=headers, json=body)

    def get(self, path, **params):
        response = self.ask(path, **params)
        assert response.ok, response.text
        return response.json()

    def start(self, **body):
        response = self.ask("/crawls", "POST", body=body)
        assert response.status_code == 201, response.text
        return f"/crawls/{response.json()['id']}"

    def ended(self, crawl):
        wait_until(lambda: not self.get(crawl)["controllable"])
        return self.get(crawl)

    @property
    def newest(self):
        return f"/crawls/{self.get('/crawls')['crawls'][0]['id']}"


@contextmanager
def dashboard(crawler, *words, command=("serve", "--no-open"), env=None, ended_by=signal.SIGINT):
    process = crawler.launch(*command, "--port", "0", *words, env=env)
    try:
        yield Dashboard(process)
    finally:
        process.send_signal(ended_by)
        _, errors = process.communicate(timeout=60)
    assert "Traceback" not in errors, errors
    assert process.returncode == 0
