"""For --render-auto: which templates were sampled, and whether scripts change them."""

import asyncio
import re
from collections import Counter

from xxhash import xxh3_64_hexdigest

from superspider.extract.response import Extracted
from superspider.model.facts.markup import Structure
from superspider.model.facts.page import Canonical, Directives
from superspider.model.urls.address import host_of, path_of
from superspider.store.file import CrawlFile

SAMPLES = 3
UNCHANGED = f"it was not rendered, as scripts changed none of {SAMPLES} pages of its template"
_INLINE_SCRIPT = re.compile(rb"<script(?![^<>]*json)[^<>]*>(.*?)(?:</script|$)", re.I | re.DOTALL)


def has_inline_directive(body: bytes) -> bool:
    return b"noindex" in body and any(b"noindex" in code for code in _INLINE_SCRIPT.findall(body))


def changed_a_directive(raw: Extracted, rendered: Extracted) -> bool:
    before, after = (
        (page.facts[Directives].noindex, page.facts[Canonical].effective)
        for page in (raw, rendered)
    )
    return before != after


def template_of(address: str, raw: Extracted) -> str:
    """Pages in one top folder and at one depth, that carry the same scripts."""
    *folders, last = path_of(address).strip("/").split("/")
    path = "/".join([*folders[:1], *"*" * len(folders[1:]), "*" * bool(last)])
    structure = raw.facts[Structure]
    scripts = sorted({link[0].partition("?")[0] for link in raw.links if link[1] == "script"})
    kit = ascii((scripts, structure.script_count, structure.app_mount))
    return (
        f"{host_of(address)}/{path}{'?' * ('?' in address)} {xxh3_64_hexdigest(kit.encode())[:6]}"
    )


class Templates:
    def __init__(self, file: CrawlFile) -> None:
        self._file, self._db = file, file.db
        self._sampling: Counter[str] = Counter()
        self._sampled = asyncio.Condition()

    async def needs_render(self, template: str) -> bool:
        """Waits while the samples that decide it are being rendered. Each True needs a `note`."""
        async with self._sampled:
            while True:
                sql = "SELECT rendered, differing FROM templates WHERE template = ?"
                rendered, differing = self._db.execute(sql, (template,)).fetchone() or (0, 0)
                is_distrusted = template.split()[-1] in self._file.meta.distrusted_scripts
                if differing or is_distrusted or rendered + self._sampling[template] < SAMPLES:
                    self._sampling[template] += 1
                    return True
                if not self._sampling[template]:
                    self._db.execute(
                        "UPDATE templates SET skipped = skipped + 1 WHERE template = ?", (template,)
                    )
                    return False
                await self._sampled.wait()

    def distrust_scripts_of(self, template: str) -> None:
        """They changed a directive. So every page that carries them is rendered, in any folder."""
        meta, scripts = self._file.meta, template.split()[-1]
        if scripts not in meta.distrusted_scripts:
            meta.distrusted_scripts = [*meta.distrusted_scripts, scripts]

    def passed_over(self, template: str, url_id: int) -> None:
        self._db.execute("REPLACE INTO unrendered VALUES (?, ?)", (url_id, template))

    async def note(self, template: str, address: str, differs: bool | None) -> None:
        """None for a render that was given up with the crawl."""
        if differs is not None:
            self._db.execute(
                "INSERT INTO templates VALUES (?1, ?2, 1, ?3, 0) ON CONFLICT DO UPDATE"
                " SET rendered = rendered + 1, differing = differing + ?3",
                (template, address, differs),
            )
        async with self._sampled:
            self._sampling -= Counter([template])
            self._sampled.notify_all()
