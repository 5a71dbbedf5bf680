"""Sort a crawl's findings into causes: by what follows from what, shared evidence, and pattern."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from superspider.audit.analysis.edges import Ints
from superspider.results.plan.broken import (
    LINKERS,
    BrokenUrls,
    component_linking_to,
    usual_position,
)
from superspider.results.plan.cause import Cause
from superspider.results.plan.site import Site
from superspider.rules.registry import UNITS
from superspider.rules.repair import Effort, Harm
from superspider.store.file import CrawlFile

# The parts of evidence that can be the same thing on many pages. A length or a line is not.
_SHARABLE = ("target", "image", "href", "message", "text", "tags", "parameter", "rule", "fault")
_A_GROUP = 3
_MOST_GROUPS = 6
_OF_A_TEMPLATE = 0.8
_IMPORTANT = "important_page_not_indexable"
_Column = partial(array, "i")


@lru_cache(maxsize=4096)
def _values(evidence: str) -> tuple[str, ...]:
    """One for each hit; empty for a hit with nothing to share."""
    found = (
        next((hit[key] for key in _SHARABLE if hit.get(key)), "") for hit in json.loads(evidence)
    )
    return tuple(
        dict.fromkeys(", ".join(map(str, v)) if isinstance(v, list) else str(v) for v in found)
    )


class Clusters:
    def __init__(self, file: CrawlFile, site: Site) -> None:
        self._file = file
        self._site = site
        self._rules = file.rules
        causes = sorted({cause for rule in self._rules.values() for cause in rule.folds_into})
        self._broken = BrokenUrls(file)
        self._ids: dict[str, array[int]] = defaultdict(_Column)
        self._hashes: dict[str, array[int]] = defaultdict(partial(array, "q"))
        """Beside each id, the hash of one piece of its evidence; 0 for none. It may end early."""
        self._following: dict[str, dict[str, array[int]]] = defaultdict(
            lambda: defaultdict(_Column)
        )
        fired = "SELECT 1 FROM findings WHERE code = ? AND severity <> 'info'"
        self._site_causes = {
            code: rule.folds_into_site
            for code, rule in self._rules.items()
            if rule.folds_into_site and file.scalar(fired, rule.folds_into_site)
        }
        rows = file.db.execute(
            "SELECT url_id, code, evidence, severity = 'info' FROM findings"
            " WHERE +severity <> 'info' OR +code IN (SELECT value FROM json_each(?))"
            " ORDER BY url_id",
            (json.dumps(causes),),
        )
        for url_id, found in groupby(rows, itemgetter(0)):
            findings = sorted(found)
            # What is wrong with a variant is wrong with its page, or does not matter.
            if not site.is_variant[url_id]:
                notes = {code for _, code, _, is_note in findings if is_note}
                self._sort(url_id, {code: evidence for _, code, evidence, _ in findings}, notes)

    def causes(self) -> list[Cause]:
        found = self._broken.causes(self._site)
        for code in list(self._ids):
            own = list(self._split(code))
            for following, column in self._following[code].items():
                self._fold(own, following, np.array(column))
            found += own
        return found

    def _sort(self, url_id: int, findings: dict[str, str], notes: set[str]) -> None:
        """What goes with a mere note, as a nofollow beside a deliberate noindex, is no ticket."""
        broken = self._broken
        if root := broken.root_by_id.get(url_id):
            is_root = (url_id, broken.codes[root])
            broken.folded[root].update(c for c in findings.keys() - notes if (root, c) != is_root)
            return
        for code, evidence in findings.items():
            if code in notes:
                continue
            values = _values(evidence)
            roots = {broken.root_by_address.get(value) for value in values}
            for each in filter(None, roots):
                broken.folded[each][code] += 1
            if None not in roots and code != _IMPORTANT:
                continue
            cause = self._cause_of(code, findings)
            if cause in notes and self._rules[code].tab == self._rules[cause].tab:
                continue
            if cause != code and cause not in notes:
                self._following[cause][code].append(url_id)
                continue
            for value in values:
                if value not in broken.root_by_address:
                    ids = self._ids[code]
                    ids.append(url_id)
                    if value:
                        hashes = self._hashes[code]
                        hashes.frombytes(bytes(8 * (len(ids) - 1 - len(hashes))))
                        hashes.append(hash(value))

    def _cause_of(self, code: str, findings: dict[str, str]) -> str:
        for cause in self._rules[code].folds_into:
            if cause in findings:
                return self._cause_of(cause, findings)
        return self._site_causes.get(code, code)

    def _split(self, code: str) -> Iterator[Cause]:
        ids, hashes = np.array(self._ids.pop(code)), np.array(self._hashes.pop(code, ()), np.int64)
        hashes = np.pad(hashes, (0, len(ids) - len(hashes)))
        if self._rules[code].scope in UNITS and code != "robots_txt_changed":
            yield Cause(code, np.unique(ids), in_one_place=True)
            return
        if code == _IMPORTANT:
            yield from self._important(np.unique(ids))
            return
        values, counts = np.unique(hashes[hashes != 0], return_counts=True)
        least = max(_A_GROUP, len(np.unique(ids)) // 10)
        is_minor = self._rules[code].severity == "opportunity"
        by_urls: dict[bytes, Cause] = {}
        shared = [
            (self._value(code, ids[hashes == value][0], value), value)
            for value in values[counts >= least]
        ]
        taken = np.zeros(len(ids), bool)
        for text, value in sorted(shared, key=lambda each: (-np.sum(hashes == each[1]), each[0])):
            own = ids[hashes == value]
            # A lesser fault earns a ticket of its own only if one edit fixes much of the site.
            if is_minor and len(own) < self._site.pages / 3 and len(own) < len(np.unique(ids)):
                continue
            if own.tobytes() in by_urls or len(by_urls) < _MOST_GROUPS:
                by_urls.setdefault(own.tobytes(), self._sharing(code, own, text)).shared.append(
                    text
                )
                taken |= hashes == value
        yield from by_urls.values()
        yield from self._by_template(code, np.unique(ids[~taken]))

    def _value(self, code: str, url_id: int, hashed: int) -> str:
        sql = "SELECT evidence FROM findings WHERE url_id = ? AND code = ?"
        return next(
            v for v in _values(self._file.scalar(sql, int(url_id), code)) if hash(v) == hashed
        )

    def _sharing(self, code: str, ids: Ints, value: str) -> Cause:
        target = self._file.scalar("SELECT id FROM urls WHERE address = ?", value)
        position = usual_position(dict(self._file.db.execute(LINKERS, (target,))))
        cause = Cause(code, ids, self._site.common_pattern(ids), position=position)
        cause.in_one_place = True
        if "links to" in self._rules[code].says:
            cause.component = component_linking_to(self._file.db, [target])
        return cause

    def _important(self, ids: Ints) -> Iterator[Cause]:
        """A page of the main menu is a ticket by itself, and reaches every page with that menu."""
        db, rest = self._file.db, []
        redirects = defaultdict(list)
        for url_id, final_id in db.execute("SELECT url_id, final_id FROM chain"):
            redirects[final_id].append(url_id)
        for url_id in ids.tolist():
            ways = [url_id, *redirects[url_id]]
            component = component_linking_to(db, ways)
            if len(ids) > _A_GROUP and not (component or "").startswith("main menu"):
                rest.append(url_id)
                continue
            linkers = {source for way in ways for source, _ in db.execute(LINKERS, (way,))}
            reached = self._site.real(np.fromiter(linkers, np.int64))
            yield Cause(_IMPORTANT, np.array([url_id]), component=component, reached=reached)
        yield from self._by_template(_IMPORTANT, np.array(rest, np.int64))

    def _by_template(self, code: str, ids: Ints) -> Iterator[Cause]:
        """A fault on nearly all pages of a template is that template's."""
        site, rule = self._site, self._rules[code]
        counts = np.bincount(site.template[ids], minlength=len(site.templates))
        is_full = (counts >= _A_GROUP) & (counts >= _OF_A_TEMPLATE * site.template_sizes)
        full = sorted(
            filter(None, np.flatnonzero(is_full).tolist()),
            key=lambda n: (-counts[n], site.templates[n]),
        )
        if full and len(ids) < _OF_A_TEMPLATE * site.pages and rule.harm is not Harm.SLIGHT:
            is_minor = rule.severity == "opportunity"
            for numbers in [full] if is_minor else [[number] for number in full[:_MOST_GROUPS]]:
                own = np.isin(site.template[ids], numbers)
                if is_minor and rule.effort is not Effort.MARKUP:
                    own[:] = True  # Someone must write for each page, whatever its template.
                names = [site.templates[number] for number in numbers] * bool(
                    own.sum() <= 1.1 * counts[numbers].sum()
                )
                pattern = site.common_pattern(ids[own])
                yield Cause(code, ids[own], pattern, templates=names, in_one_place=bool(names))
                ids = ids[~own]
        yield from self._by_pattern(code, ids)

    def _by_pattern(self, code: str, ids: Ints) -> Iterator[Cause]:
        """A fault on most pages of a pattern is its template's. On most of the site, it is one."""
        site = self._site
        everywhere = len(ids) >= max(_A_GROUP, site.pages / 2)
        counts = np.bincount(site.pattern[ids], minlength=len(site.patterns))
        full = np.flatnonzero(
            (counts >= max(_A_GROUP, len(ids) // 10)) & (2 * counts >= site.pattern_sizes)
        )
        widest = sorted(
            filter(site.is_section, full.tolist()), key=lambda n: (-counts[n], site.patterns[n])
        )
        is_minor = self._rules[code].severity == "opportunity"
        # Where templates were told apart, they have had their say, and a pattern adds nothing.
        is_settled = len(site.templates) > 2 and site.template[ids].all()
        for number in () if everywhere or is_minor or is_settled else widest[:_MOST_GROUPS]:
            own = site.pattern[ids] == number
            yield Cause(code, ids[own], site.patterns[number], in_one_place=True)
            ids = ids[~own]
        if len(ids):
            yield Cause(code, ids, site.common_pattern(ids), in_one_place=everywhere)

    def _fold(self, causes: list[Cause], code: str, ids: Ints) -> None:
        if self._rules[causes[0].code].scope in UNITS:
            causes[0].folded[code] += len(ids)
            causes[0].reached = np.union1d(causes[0].reached, ids)
            return
        for cause in causes:
            if (own := np.isin(ids, cause.ids)).any():
                cause.folded[code] += int(own.sum())
                ids = ids[~own]
