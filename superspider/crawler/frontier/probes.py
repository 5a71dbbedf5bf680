"""The few requests that test a site rather than crawl it."""

import re
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from superspider.crawler.frontier.addresses import Addresses
from superspider.crawler.frontier.unseen import unseen_pages
from superspider.extract.response import Extracted
from superspider.inputs.config.credentials import has_login
from superspider.inputs.config.model import Config
from superspider.inputs.config.patterns import matches
from superspider.model.facts.crawl import Delivery, Fetch, Redirect
from superspider.model.facts.markup import StructuredData
from superspider.model.facts.page import HYPERLINK, Canonical, Content, Directives
from superspider.model.facts.registry import Facts
from superspider.model.facts.skip import Skip
from superspider.model.urls.actions import changes_state
from superspider.model.urls.address import host_of, origin_of, resolve
from superspider.model.urls.hosts import is_loopback, name_of, registrable_domain, www_twin
from superspider.store import tables
from superspider.store.file import CrawlFile

_MAX_HOPS = 5
_LLMS_REQUESTS = 10
_LLMS_LINKS = 1000
_FILES = ("llms_txt", "file", "unknown_url")
MARKDOWN_LINK = re.compile(r"\]\(\s*<?([^\s()<>]{1,2000})")
_READ = (Fetch, Delivery, Redirect, Directives, Canonical, Content, StructuredData)


class Probe(NamedTuple):
    id: int
    name: str
    at: str
    hops: int
    cookies: str | None


class Probes:
    def __init__(self, file: CrawlFile, config: Config, addresses: Addresses) -> None:
        self._file = file
        self._db = file.db
        self._config = config
        self._addresses = addresses
        self._leased: set[int] = set()
        self._has_asked_for_baseline = False
        asked = self._db.execute("SELECT address FROM probes WHERE name = 'baseline' AND NOT done")
        self.former_hosts = {host_of(address) for (address,) in asked}
        """Where the baseline had the site. --no-external does not keep us from asking there."""
        self._open: int = file.scalar("SELECT count(*) FROM probes WHERE NOT done")

    def waiting(self) -> int:
        return self._open

    def plan(self) -> None:
        landing = self._file.scalar(
            "SELECT address FROM urls JOIN response ON url_id = id"
            " WHERE id = ? AND status_code = 200",
            self._file.meta.landing_id,
        )
        if landing is None:
            return
        origin, host = origin_of(landing), host_of(landing)
        self.add_for_any_site(origin)
        self._add_unseen_baseline_pages()
        if not self._file.scalar(
            "SELECT 1 FROM links WHERE source_id = ? AND kind = 'icon'",
            self._file.meta.landing_id,
        ):
            self.add("favicon", f"{origin}/favicon.ico")
        if origin.startswith("https:") and host == name_of(host) and not is_loopback(host):
            self.add("http_home", f"http://{host}/")
        twin = www_twin(host)
        if (
            twin
            and not is_loopback(host)
            and name_of(host).removeprefix("www.") == registrable_domain(host)
        ):
            mapped = {override.partition(":")[0] for override in self._config.resolve}
            # With only one of the two sent elsewhere, this would compare two different servers.
            apart = (name_of(host) in mapped) != (name_of(twin) in mapped)
            problem = "--resolve covers only one of the two hosts" if apart else None
            self.add("host_twin", f"{origin.removesuffix(host)}{twin}/", problem)
        if self._config.staging:
            self.add("anonymous", landing)
        if self._config.mobile_parity:
            for (address,) in self._db.execute(
                "SELECT address FROM urls JOIN content ON content.url_id = id"
                " JOIN indexing USING (url_id)"
                " WHERE internal AND indexability = 'indexable' ORDER BY turn"
            ):
                self.add("mobile", address)

    def _add_unseen_baseline_pages(self) -> None:
        if not self._has_asked_for_baseline:
            self._has_asked_for_baseline = True
            for address in unseen_pages(self._file, self._config):
                self.former_hosts.add(host_of(address))
                self.add("baseline", address)

    def add_for_any_site(self, origin: str) -> None:
        digest = xxh3_64_hexdigest(host_of(f"{origin}/").encode())
        self.add("unknown_url", f"{origin}/superspider-{digest}-no-such-page")
        self.add("llms_txt", f"{origin}/llms.txt")

    def lease(self, most: int) -> Probe | None:
        if len(self._leased) >= min(most, self._open):
            return None
        sql = "SELECT id, name, at, hops, cookies FROM probes WHERE NOT done ORDER BY id LIMIT ?"
        rows = self._db.execute(sql, (most + 1,)).fetchall()
        probe = next(Probe._make(row) for row in rows if row[0] not in self._leased)
        self._leased.add(probe.id)
        return probe

    def settle(
        self,
        probe: Probe,
        answer: Skip | Fetch | None,
        extracted: Extracted | None,
        body: bytes,
        cookies: str | None,
    ) -> None:
        self._leased.discard(probe.id)
        if isinstance(answer, Skip):
            self._close(probe, problem=f"the probe was not made, as {answer.text}")
        elif answer and extracted:
            extracted.facts.add(answer)
            links = {link[0] for link in extracted.links if link[1] == HYPERLINK}
            own = sum(
                host_of(a) == host_of(probe.at) or self._addresses.is_internal(a) for a in links
            )
            self._answered(probe._replace(cookies=cookies), extracted.facts, own)
            if probe.name in _FILES and answer.status_code == 200 and answer.kind != "html":
                sql = "UPDATE probes SET size_bytes = ?, body = ? WHERE id = ?"
                self._db.execute(sql, (answer.size_bytes, body, probe.id))
                if probe.name == "llms_txt":
                    self._add_listed(probe.at, body.decode(errors="replace"))

    def add(self, name: str, address: str, problem: str | None = None) -> None:
        sql = "INSERT OR IGNORE INTO probes (name, address, at) VALUES (?1, ?2, ?2)"
        cursor = self._db.execute(sql, (name, address))
        if cursor.rowcount:
            self._open += 1
            self._go(Probe(cursor.lastrowid or 0, name, address, 0, None), problem)

    def _add_listed(self, base: str, text: str) -> None:
        listed = dict.fromkeys(
            resolve(base, href) for href in MARKDOWN_LINK.findall(text)[:_LLMS_LINKS]
        )
        requests = 0
        for address in filter(None, listed):
            requests += self._fetched(address) is None
            over = requests > _LLMS_REQUESTS and self._fetched(address) is None
            self.add("llms_link", address, "only ten links are probed" if over else None)

    def _fetched(self, address: str) -> int | None:
        url_id: int | None = self._file.scalar(
            "SELECT id FROM urls WHERE address = ? AND state = 'done'", address
        )
        return url_id

    def _go(self, probe: Probe, problem: str | None = None) -> None:
        """Leave the probe to be fetched at its address, unless the crawl knows the answer."""
        login = has_login(self._config)
        differs = probe.name == "mobile" or (probe.name == "anonymous" and login)
        url_id = None if differs else self._fetched(probe.at)
        if any(matches(pattern, probe.at) for pattern in self._config.exclude):
            problem = f"the probe was not made, as {Skip.EXCLUDED.text}"
        elif login and changes_state(probe.at):
            problem = f"the probe was not made, as {Skip.UNSAFE.text}"
        if url_id and (probe.name != "llms_txt" or probe.hops or not self._is_text(url_id)):
            self._answered(
                probe, Facts(*filter(None, (tables.load(self._db, k, url_id) for k in _READ)))
            )
        elif problem:
            self._close(probe, problem=problem)
        else:
            sql = "UPDATE probes SET at = ?, hops = ?, cookies = ? WHERE id = ?"
            self._db.execute(sql, (probe.at, probe.hops, probe.cookies, probe.id))

    def _is_text(self, url_id: int) -> bool:
        """A linked /llms.txt was fetched without its body."""
        sql = "SELECT 1 FROM response WHERE url_id = ? AND status_code = 200 AND kind <> 'html'"
        return bool(self._file.scalar(sql, url_id))

    def _answered(self, probe: Probe, facts: Facts, internal_links: int | None = None) -> None:
        response, redirect, delivery = facts[Fetch], facts.get(Redirect), facts.get(Delivery)
        if redirect and redirect.redirect_url:
            if response.status_code not in (301, 308):
                self._db.execute("UPDATE probes SET is_temporary = 1 WHERE id = ?", (probe.id,))
            onward = probe._replace(at=redirect.redirect_url, hops=probe.hops + 1)
            if onward.hops > _MAX_HOPS:
                self._close(probe, problem=f"the probe met over {_MAX_HOPS} redirects")
            else:
                self._go(onward)
            return
        turned_away = response.status_code == 429 or (delivery and delivery.bot_challenge)
        rules, canonical = facts.get(Directives), facts.get(Canonical)
        content, data = facts.get(Content), facts.get(StructuredData)
        self._close(
            probe,
            problem="the probe was turned away" if turned_away else None,
            status_code=response.status_code,
            status=response.status,
            kind=response.kind,
            noindex=rules and rules.noindex,
            nofollow=rules and rules.nofollow,
            canonical=canonical and canonical.effective,
            text_hash=content and content.text_hash,
            word_count=content and content.word_count,
            internal_links=internal_links,
            types=data and tables.to_json(data.structured_data_types),
        )

    def _close(self, probe: Probe, **values: object) -> None:
        self._open -= 1
        values |= {"at": probe.at, "hops": probe.hops, "cookies": None, "done": 1}
        columns = ", ".join(f"{name} = :{name}" for name in values)
        self._db.execute(f"UPDATE probes SET {columns} WHERE id = :id", {**values, "id": probe.id})
