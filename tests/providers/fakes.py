"""The outside services on loopback, with the requests and replies that each has published."""

import json
import time
import zlib
from collections import Counter
from datetime import UTC, date, datetime
from urllib.parse import parse_qs, unquote, urlsplit

from superspider.crawler.download.decompress import decode
from tests.providers import site
from tests.serving import Handler, Reply, Server

KEYS = {
    "PAGESPEED_API_KEY": "planted-psi/key",
    "GOOGLE_ACCESS_TOKEN": "planted-google-token",
    "TYPESAFE_API_KEY": "planted-jev-key",
    "OPENAI_API_KEY": "planted-openai-key",
    "ANTHROPIC_API_KEY": "planted-anthropic-key",
    "GEMINI_API_KEY": "planted-gemini-key",
}
_ROWS = 4


def as_json(value, status=200, **options):
    return Reply(json.dumps(value), status, "application/json", **options)


def error(status, message, **options):
    return as_json({"error": {"code": status, "message": message}}, status, **options)


class _Handler(Handler):
    do_POST = Handler.do_GET


class Services(Server):
    """`fault` is a function of the service's name and the request, and may answer in its place."""

    def __init__(self, origin=""):
        super().__init__(lambda _: self._answer, handler=_Handler)
        self.site, self.fault, self.said, self.caveats = origin, lambda *_: None, None, {}
        self.asked = []

    @property
    def environment(self):
        names = "PAGESPEED SEARCH_CONSOLE GA4 OPENAI ANTHROPIC GEMINI OLLAMA".split()
        places = {f"SUPERSPIDER_{name}_URL": self.origin for name in names}
        return {**KEYS, **places, "TYPESAFE_BASE_URL": self.origin}

    @property
    def calls(self):
        return Counter(name for name, _ in self.asked)

    def _answer(self, handler):
        target = urlsplit(handler.path)
        raw = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        raw = decode(raw, ["zstd"], 10**7)[0] if handler.headers["Content-Encoding"] else raw
        if target.path == "/token":
            assert parse_qs(raw.decode())["assertion"]
            return as_json({"access_token": KEYS["GOOGLE_ACCESS_TOKEN"], "expires_in": 3600})
        request = json.loads(raw) if raw else parse_qs(target.query)
        name, variables = {
            "/pagespeedonline/v5/runPagespeed": ("psi", "PAGESPEED"),
            f"/webmasters/v3/sites/{self.site}//searchAnalytics/query": ("gsc", "GOOGLE"),
            "/v1/urlInspection/index:inspect": ("inspection", "GOOGLE"),
            "/v1beta/properties/123:runReport": ("ga", "GOOGLE"),
            "/v1/systemone": ("jev", "TYPESAFE"),
            "/v1/models": ("models", "TYPESAFE"),
            "/chat/completions": ("llm", ("OPENAI", "ANTHROPIC", "GEMINI")),
            "/embeddings": ("embedding", ("OPENAI", "GEMINI")),
        }[unquote(target.path)]
        key = request["key"][0] if name == "psi" else handler.headers["Authorization"][7:]
        self.asked.append((name, request))
        if key not in ("none", *(value for n, value in KEYS.items() if n.startswith(variables))):
            return error(401, f"The key {key} is not valid.")
        return self.fault(name, request, key) or as_json(getattr(self, name)(request))

    def path(self, address):
        return address.removeprefix(self.site)

    def psi(self, request):
        assert (request["strategy"], len(request["category"])) == (["MOBILE"], 4)
        path = self.path(request["url"][0])
        slow, is_old = path == "/slow", path == "/dull"
        blocking = {"title": "Render blocking", "score": 0.3 if slow or is_old else 1}
        audits = {
            "largest-contentful-paint": {"score": 0.95, "numericValue": 1234.5},
            "cumulative-layout-shift": {"score": 1, "numericValue": 0.0123},
            "diagnostics": {"score": 0, "scoreDisplayMode": "informative"},
            "dom-size" if is_old else "dom-size-insight": {"score": None, "numericValue": 321},
        }
        if is_old:
            audits["render-blocking-resources"] = {**blocking, "details": {"overallSavingsMs": 300}}
            audits["brand-new"] = {"score": 0.5}
        else:
            savings = {"metricSavings": {"LCP": 450, "FCP": 200}}
            audits["render-blocking-insight"] = {**blocking, **savings}
        field = {
            "LARGEST_CONTENTFUL_PAINT_MS": 4000 if slow else 900,
            "CUMULATIVE_LAYOUT_SHIFT_SCORE": 5,
        }
        return {
            "lighthouseResult": {
                "lighthouseVersion": "12.8" if is_old else "13.5",
                "categories": {"performance": {"score": 0.57}, "seo": {"score": None}},
                "audits": audits,
            },
            "loadingExperience": {
                "origin_fallback": is_old,
                "metrics": {name: {"percentile": value} for name, value in field.items()},
            },
        }

    def gsc(self, request):
        start, end = (date.fromisoformat(request[name]) for name in ("startDate", "endDate"))
        assert (end - start).days == 89
        table = site.SEARCH if (datetime.now(UTC).date() - end).days < 30 else site.BEFORE
        rows = [([self.site + path], *figures) for path, figures in table.items()]
        if request["dimensions"] == ["page", "query"]:
            rows = [([self.site + path, query], 0, seen, 1) for path, query, seen in site.QUERIES]
        names = ("keys", "clicks", "impressions", "position")
        rows = [dict(zip(names, row, strict=True)) for row in rows][request["startRow"] :][:_ROWS]
        return {"responseAggregationType": "byPage", **({"rows": rows} if rows else {})}

    def inspection(self, request):
        address = request["inspectionUrl"]
        status = {"verdict": "PASS", "googleCanonical": address, "userCanonical": address}
        verdict = {"verdict": "FAIL" if self.path(address) == "/slow" else "PASS"}
        parts = dict.fromkeys(("richResultsResult", "ampResult", "mobileUsabilityResult"), verdict)
        status |= site.INSPECTED.get(self.path(address), {})
        return {"inspectionResult": {"indexStatusResult": status, **parts}}

    def ga(self, request):
        metrics = [metric["name"] for metric in request["metrics"]][::-1]
        is_landing = len(request["dimensions"]) == 3
        rows = [
            {
                "dimensionValues": [
                    {"value": value}
                    for value in (host, path + "?utm_source=a" * is_landing, "Organic Search")
                ][: len(request["dimensions"])],
                "metricValues": [
                    {"value": str(rate if m == "bounceRate" else count)} for m in metrics
                ],
            }
            for host in ("127.0.0.1", "translate.example")
            for path, (count, rate) in site.VISITS.items()
        ]
        return {
            "metricHeaders": [{"name": name} for name in metrics],
            "rows": rows[request["offset"] :][:_ROWS],
            "rowCount": len(rows),
            "metadata": self.caveats,
        }

    def jev(self, request):
        decided = site.DECIDED.get(self.path(request["state"]["url"]), {})

        def answer(name, question):
            if question["type"] == "noul":
                return {"type": "noul", "noul": decided.get(name, 0.02)}
            choice, confidence = next(iter(question["criteria"])), decided.get("confidence", 0.9)
            odds = {"probabilities": {choice: confidence}}
            return {"type": "choice", "choice": choice, "confidence": confidence, **odds}

        return {
            "model": request["model"].replace("latest", "1.7.0"),
            "answers": {name: answer(name, each) for name, each in request["questions"].items()},
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def models(self, _):
        return {
            "models": [{"name": "jev-1.7.0", "description": "Newest", "release_date": "2026-11-01"}]
        }

    def llm(self, request):
        data = json.loads(request["messages"][1]["content"])
        said = self.said or {
            "intent": "Informational",
            "sentiment": "neutral",
            "language": "en",
            "language_confidence": 0.99,
            "alt_text": ["A kettle"] * len(data["images"]),
            "answer": f"=Yes, said {KEYS['OPENAI_API_KEY']}",
        }
        message = {"role": "assistant", "content": f"```json\n{json.dumps(said)}\n```"}
        return {"model": request["model"], "choices": [{"index": 0, "message": message}]}

    def embedding(self, request):
        def vector(text):
            title = text.split("\n")[0].replace("rival", "dull")
            own = zlib.crc32(title.encode()) % 997
            return [2 * (title != "menu"), *(float(place == own) for place in range(997))]

        vectors = [{"index": n, "embedding": vector(t)} for n, t in enumerate(request["input"])]
        return {"model": request["model"], "data": vectors[::-1]}


FAULTS = {
    "429": lambda key: error(429, f"Slow down, {key}", headers=[("Retry-After", "0")]),
    "503": lambda key: Reply(f"<h1>Down for {key}", 503),
    "timed out": lambda _: time.sleep(1.3) or Reply(),
    "malformed": lambda _: Reply('{"rows": [{"keys": 1', type="application/json"),
    "empty": lambda _: as_json({}),
}
