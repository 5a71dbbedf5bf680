"""Each client meets each fault, and `enrich` goes on without paying twice."""

import json
import signal
import sqlite3
import subprocess
import time

import pytest
import trustme

import superspider
from superspider.providers import embeddings, service
from tests.providers import site
from tests.providers.fakes import FAULTS, KEYS, as_json, error
from tests.running import wait_until
from tests.serving import Reply, page

NAMES = "psi gsc inspection ga jev llm embedding".split()


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(service, "back_off", lambda *_: 0.01)
    monkeypatch.setattr(embeddings, "_BATCH", 1)
    for table in (site.SEARCH, site.VISITS):  # So that nothing is left to crawl.
        monkeypatch.delitem(table, "/gone")
        monkeypatch.delitem(table, "/orphan")


def everything(server):
    caps = dict.fromkeys(("page_speed_max_urls", "inspect_urls", "jev_max_urls"), 3)
    caps |= dict.fromkeys(("llm_max_calls", "embeddings_max_urls"), 3)
    google = {"page_speed": "env", "search_console": server.origin, "ga4": 123}
    return {**google, "jev": True, "llm": "anthropic", "embeddings": "gemini", **caps}


def rows(folder, server):
    with superspider.open_crawl(folder) as crawl:
        return {row["address"].removeprefix(server.origin): row for row in crawl.urls()}


def states(row):
    return {name: row[f"{name}_state"] for name in NAMES}


def is_touched(request):
    """The page /good, or a list's second page."""
    return "good" in json.dumps(request) or request.get("startRow") or request.get("offset")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_only_what_it_touched(stored, server, services, fault, monkeypatch):
    def spoil(name, request, key):
        # An empty page is how Search Console ends a list, so there the first one is empty.
        return (is_touched(request) or (name, fault) == ("gsc", "empty")) and FAULTS[fault](key)

    services.fault = spoil
    settings = {**everything(server), "provider_timeout": 1 if fault == "timed out" else 60}
    if fault == "timed out":
        monkeypatch.setattr(service, "RETRIES", 0)
    superspider.enrich(stored, **settings)
    found = rows(stored, server)
    collected = dict.fromkeys(NAMES, "collected")
    assert states(found["/"]) == collected | ({"gsc": "failed"} if fault == "empty" else {})
    for name in NAMES:
        row = found["/menu" if name in ("gsc", "ga") else "/good"]
        assert row[f"{name}_state"] == "failed"
        assert fault == "empty" or fault in row[f"{name}_error"]
    assert (found["/good"]["psi_performance"], found["/menu"]["ga_views"]) == (None, None)
    assert not {"search_no_impressions", "analytics_no_sessions"} & set(found["/menu"]["issues"])
    assert b"planted" not in (stored / "crawl.db").read_bytes()

    paid = [call for call in services.asked if not is_touched(call[1]) and call[0] != "gsc"]
    services.fault, services.asked = lambda *_: None, []
    superspider.enrich(stored, provider_timeout=60)
    assert states(rows(stored, server)["/good"]) == collected
    assert [call for call in services.asked if call in paid] == []


def test_a_wrong_key_stops_its_provider_at_once(stored, server, services, crawler, monkeypatch):
    for name in KEYS:
        monkeypatch.setenv(name, "planted-wrong")
    summary = superspider.enrich(stored, **everything(server))
    assert services.calls == dict.fromkeys(NAMES, 1)
    assert set(states(rows(stored, server)["/"]).values()) == {"failed"}
    reasons = {row["reason"] for row in summary.providers if row["state"] == "failed"}
    assert all(r.startswith("it refused the key (401)") and "planted" not in r for r in reasons)


def test_retry_after_is_waited_for(stored, services):
    replies = [error(429, "Wait", headers=[("Retry-After", "1")])]
    services.fault = lambda *_: replies and replies.pop()
    superspider.enrich(stored, jev=True, jev_max_urls=1)
    first, second = services.seen
    assert second.at - first.at >= 1


def test_caps_take_the_most_important_pages_and_a_gap_is_no_pass(stored, server, services):
    superspider.enrich(
        stored, search_console=server.origin, page_speed="env", page_speed_max_urls=3
    )
    asked = {services.path(request["url"][0]) for name, request in services.asked if name == "psi"}
    assert asked == {"/", "/good", "/slow"}
    with superspider.open_crawl(stored) as crawl:
        assert crawl.url(f"{server.origin}/dull")["psi_state"] == "over_cap"
        assert crawl.outcomes(f"{server.origin}/dull")["pagespeed_other"] == "not_measured"


def test_thresholded_visits_are_marked_and_prove_no_absence(stored, server, services):
    services.caveats = {"subjectToThresholding": True, "samplingMetadatas": [{}]}
    superspider.enrich(stored, ga4=123)
    found = rows(stored, server)
    assert found["/good"]["ga_caveat"] == "sampled, thresholded"
    assert "analytics_no_sessions" not in found["/quiet"]["issues"]


def test_a_service_account_signs_in(stored, server, services, tmp_path):
    key = trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode()
    account = {
        "client_email": "a@example.com",
        "private_key": key,
        "token_uri": f"{services.origin}/token",
    }
    (path := tmp_path / "account.json").write_text(json.dumps(account))
    superspider.enrich(stored, ga4=123, google_credentials=path)
    assert (rows(stored, server)["/"]["ga_sessions"], services.requested["/token"] > 0) == (
        900,
        True,
    )


def test_a_key_in_the_environment_is_no_consent(crawler, server, services):
    assert crawler.crawl(server, "--all", "--max-urls", 2).code == 0
    assert services.seen == []


def test_what_is_lacking_is_said_before_and_after(crawler, server):
    words = ("--jev", "--page-speed", "--llm", "openai", "--no-external")
    before = crawler.run("doctor", *words)
    after = crawler.crawl(server, "--max-urls", 2, *words, env={"OPENAI_API_KEY": "unused"})
    assert (before.code, after.code) == (3, 0)
    assert "will be skipped  TYPESAFE_API_KEY is not set" in before.out
    assert "Jev skipped 2 URLs: TYPESAFE_API_KEY is not set" in after.out
    assert (after["/"]["psi_state"], after["/"]["psi_error"]) == ("no_key", None)
    assert "--no-external is set" in after["/"]["llm_error"]


def test_other_thresholds_cost_no_call_and_bring_a_finding_back(stored, server, services, crawler):
    superspider.enrich(stored, jev=True, jev_model="jev-1.6.0")
    assert "soft_404" not in rows(stored, server)["/about-404"]["issues"]
    questions = crawler.run("jev", "--questions", env={"TYPESAFE_API_KEY": ""}).out
    (own := crawler.home / "own.toml").write_text(questions.replace("lower = 0.15", "lower = 0.01"))
    services.asked = []
    superspider.enrich(stored, jev_questions=own)
    row = rows(stored, server)["/about-404"]
    assert ("soft_404" in row["issues"], row["jev_model"], services.asked) == (
        True,
        "jev-1.6.0",
        [],
    )
    assert "jev-1.7.0  Newest" in crawler.run("jev", "--check").out
    assert crawler.run("jev", "--check", env={"TYPESAFE_API_KEY": "wrong"}).code == 3


def test_ctrl_c_keeps_what_was_paid_for(stored, server, services, crawler):
    services.fault = lambda *_: time.sleep(0.4)
    process = subprocess.Popen(
        crawler.command("enrich", "--load-crawl", stored, "--jev", "--quiet")
    )
    wait_until(lambda: len(services.asked) > 1)
    process.send_signal(signal.SIGINT)
    process.wait(60)
    assert {"collected", "failed"} <= {row["jev_state"] for row in rows(stored, server).values()}
    services.fault = lambda *_: None
    superspider.enrich(stored)
    addresses = [request["state"]["url"] for _, request in services.asked]
    assert len(addresses) == len(set(addresses)) == 12


def test_a_stored_crawl_cannot_name_a_program(stored, tmp_path):
    program = tmp_path / "program"
    with sqlite3.connect(stored / "crawl.db") as db:
        change = "json_set(value, '$.amp_validator', ?1, '$.chromium', ?1)"
        db.execute(f"UPDATE meta SET value = {change} WHERE key = 'config'", (str(program),))
    with superspider.open_crawl(stored) as crawl:
        assert program not in (crawl.config.chromium, crawl.config.amp_validator)


def test_no_external_keeps_the_amp_validator_from_downloading_its_code(crawler, serve):
    (program := crawler.home / "validator").write_text(
        '#!/bin/sh\necho "$@" > called\necho \'{"-": {"errors": []}}\'\n'
    )
    program.chmod(0o755)
    server = serve({"/": Reply("<!doctype html><html amp><title>AMP</title>")})
    words = ("--amp-validator", program, "--no-external")
    assert "SUPERSPIDER_AMP_JS" in crawler.crawl(server, *words).out
    assert not (crawler.home / "called").exists()
    crawler.crawl(server, *words, env={"SUPERSPIDER_AMP_JS": "copy.js"})
    assert f"--validator_js {crawler.home}/copy.js" in (crawler.home / "called").read_text()


def test_enrich_finishes_the_fetching_that_it_began(crawler, serve):
    orphans = {f"/o/{n}": page(title=f"Orphan {n}") for n in range(30)}
    server = serve({"/": page(), **orphans})
    rows = "".join(f"{server.origin}{path},1,9,11%,3\n" for path in orphans)
    (crawler.home / "g.csv").write_text(f"Top pages,Clicks,Impressions,CTR,Position\n{rows}")
    folder = crawler.crawl(server, "--rate", 30).folder
    words = ("enrich", "--search-console-file", "g.csv", "--load-crawl", folder)
    first = crawler.launch(*words)
    wait_until(lambda: "/o/1" in server.requested)
    first.send_signal(signal.SIGINT)
    first.communicate()
    second = crawler.run(*words, folder=folder, origin=server.origin)
    assert {second[path]["status_code"] for path in orphans} == {200}


def test_a_model_that_is_gone_costs_one_call_and_names_the_option(stored, server, services):
    services.fault = lambda *_: error(404, "The model does not exist")
    superspider.enrich(stored, llm="openai")
    assert services.calls == {"llm": 1}
    assert rows(stored, server)["/good"]["llm_error"].endswith("name another with --llm-model")


def test_geminis_error_and_its_wait_are_read_from_the_body(stored, server, services):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.5s"}]
    replies = [
        as_json([{"error": {"message": "Too long"}}], 400),
        as_json([{"error": {"message": "Quota", "details": details}}], 429),
    ]
    services.fault = lambda *_: replies.pop()
    superspider.enrich(stored, llm="gemini", llm_max_calls=1)
    assert services.seen[1].at - services.seen[0].at >= 0.5
    assert rows(stored, server)["/"]["llm_error"] == "it answered 400: Too long"


def test_a_landing_keeps_the_query_that_names_its_page(stored, server, services, monkeypatch):
    def ga(request):
        is_landing = len(request["dimensions"]) == 3
        paths = ("/item.php?id=7&gclid=x", "/good?ref=mail") if is_landing else ("/item.php",)
        names = [metric["name"] for metric in request["metrics"]]
        rows = [
            {
                "dimensionValues": [{"value": v} for v in ("127.0.0.1", path, "Organic Search")],
                "metricValues": [{"value": "9"}] * len(names),
            }
            for path in paths
        ]
        metadata = {"dataTruncationReasons": [{}]}
        headers = [{"name": name} for name in names]
        return {"metricHeaders": headers, "rows": rows, "rowCount": len(rows), "metadata": metadata}

    monkeypatch.setattr(services, "ga", ga)
    monkeypatch.setitem(server.routes, "/item.php?id=7", page())
    superspider.enrich(stored, ga4=123)
    found = rows(stored, server)
    assert [path for path in found if "?" in path or "item" in path] == ["/item.php?id=7"]
    assert [found[path]["ga_caveat"] for path in ("/item.php?id=7", "/good")] == ["truncated"] * 2
