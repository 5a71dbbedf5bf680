"""A ticket's own title, which says what is wrong and where."""

import json
import re
from urllib.parse import unquote

from superspider.model.phrases import clipped
from superspider.model.urls.address import origin_of
from superspider.results.plan.cause import Cause
from superspider.results.plan.site import Site
from superspider.rules.registry import Scope
from superspider.store.file import CrawlFile

_LONGEST = 70
_TEMPLATES_NAMED = 2


class Titles:
    def __init__(self, file: CrawlFile, site: Site) -> None:
        self._file, self._site = file, site
        start = file.scalar("SELECT address FROM urls WHERE id = ?", file.meta.landing_id)
        self._origin = start and origin_of(start)
        self._given: set[str] = set()

    def of(self, cause: Cause, first_id: int) -> str:
        """`first_id` is its most important URL. No two titles are the same."""
        title = self._title(cause, first_id)
        if title in self._given:
            title += f" (starting with {self._path(first_id)})"
        self._given.add(title)
        return title

    def _title(self, cause: Cause, first_id: int) -> str:
        rule, path, is_one = self._file.rules[cause.code], self._path(first_id), len(cause.ids) == 1
        if is_one and cause.code == "important_page_not_indexable":
            sql = "SELECT evidence FROM findings WHERE url_id = ? AND code = ?"
            [hit] = json.loads(self._file.scalar(sql, first_id, cause.code))
            return f"{path} is {hit['state']}, although {hit['signs']}"
        if is_one and rule.breaks:
            return self._broken(cause, first_id, path)
        if rule.scope in (Scope.SITE, Scope.HOST) and is_one:
            return rule.title
        if cause.shared and cause.component:
            return f"{rule.title}: the {cause.component} links to {self._short(cause.shared[0])}"
        if is_one:
            return f"{rule.title}: {'the home page' if path == '/' else path}"
        if cause.among_variants:
            return f"{rule.title}: {len(cause.ids):,} URLs among those that cannot rank anyway"
        return f"{rule.title}: {self._pages(cause, path)}"

    def _broken(self, cause: Cause, url_id: int, path: str) -> str:
        answer = str(self._file.scalar("SELECT answer FROM endings WHERE url_id = ?", url_id))
        does = f"returns {answer}" if answer.isdigit() else "does not answer"
        does = "redirects in a loop" if answer == "a redirect loop" else does
        pages = len(cause.reached)
        if cause.component:
            return f"The {cause.component} links to {path}, which {does}"
        if not pages:
            return f"{path} {does}"
        is_linked = self._file.scalar("SELECT linking_pages FROM graph WHERE url_id = ?", url_id)
        verb = "link{} to" if is_linked else "refer{} to"
        subject = (
            f"{pages:,} pages {verb.format('')}" if pages > 1 else f"One page {verb.format('s')}"
        )
        return f"{subject} {path}, which {does}"

    def _pages(self, cause: Cause, example: str) -> str:
        count = len(cause.ids)
        pages = f"{count:,} {'pages' if self._site.is_page[cause.ids].all() else 'URLs'}"
        names = cause.templates
        if cause.shared and cause.shared[0].startswith(("http://", "https://")):
            return f"{pages} with {self._short(cause.shared[0])}"
        if cause.shared:
            return f"{pages} (“{self._short(cause.shared[0])}”)"
        if len(names) > _TEMPLATES_NAMED:
            return f"{pages} of {len(names)} templates"
        if names:
            quoted = " and ".join(f"“{name}”" for name in names)
            return f"{pages} of the template{'s' * (len(names) > 1)} {quoted}"
        if self._site.is_page[cause.ids].sum() >= max(0.8 * self._site.pages, 3):
            return f"{pages}, which is most of the site"
        return f"{pages}, such as {'the home page' if example == '/' else example}"

    def _path(self, url_id: int) -> str:
        return self._short(self._file.scalar("SELECT address FROM urls WHERE id = ?", url_id))

    def _short(self, text: str) -> str:
        if self._origin and text.startswith(f"{self._origin}/"):
            text = unquote(text.removeprefix(self._origin))
        text = " ".join(text.split())
        if len(text) <= _LONGEST or " " in text:
            return clipped(text, _LONGEST)
        half = _LONGEST // 2  # An address is told from its neighbours by its end.
        return clipped(text, half) + (re.sub(r"^[^/?&_-]*", "", text[-half:]) or text[-half:])
