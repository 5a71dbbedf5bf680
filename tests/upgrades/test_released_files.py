"""Every command works on what each release stored, and keeps every row."""

import json
import shutil

import pytest

import superspider
from tests.running import TIMED
from tests.serving import page
from tests.upgrades import site
from tests.upgrades.conftest import assert_kept
from tests.web.serving import dashboard

ANALYSED = ("finished", "interrupted", "rendered", "redirect_map")
MEASURED = ("address", "status_code", "title", "h1", "canonical", "indexability", "inlinks")


def measured(rows):
    return [[row[key] for key in MEASURED] for row in rows]


@pytest.mark.parametrize("crawl", ANALYSED)
def test_export_gives_the_reports_that_the_release_gave(stored, crawl):
    result = stored.export(crawl)
    assert result.code == 0
    names = {path.stem for path in (stored.home / "as released" / crawl).glob("*.json")}
    assert len(names) > 60
    for name in names - {"plan", "crawl_overview", "coverage", "issues_summary"}:
        assert_kept(result.report(name), stored.as_released(crawl, name))
    wording = ("title", "why", "fix")
    assert_kept(
        result.report("issues_summary"), stored.as_released(crawl, "issues_summary"), but=wording
    )
    counted = stored.as_released(crawl, "coverage")
    assert result.report("coverage")[: len(counted)] == counted


@pytest.mark.parametrize("crawl", ANALYSED)
def test_ai_gives_the_plan_that_the_release_made(stored, crawl):
    assert stored.run("ai", "--load-crawl", crawl, "--output", "out").code == 0
    now, then = (
        json.loads((stored.home / "out/plan.json").read_bytes()),
        stored.as_released(crawl, "plan"),
    )
    assert [(item["code"], item["score"], item["urls"]) for item in now["items"]] == [
        (item["code"], item["score"], item["urls"]) for item in then["items"]
    ]


@pytest.mark.parametrize("crawl", ANALYSED)
def test_audit_keeps_every_row_and_makes_no_request(stored, crawl):
    result = stored.run("audit", "--load-crawl", crawl, "--title-min-chars", 3, folder=crawl)
    assert (result.code, stored.proxy.seen) == (0, [])
    assert measured(result.report("urls")) == measured(stored.as_released(crawl, "urls"))
    assert "title_missing" in result["/about"]["issues"]
    assert "title_too_short" not in {row["code"] for row in result.report("issues_all")}


def test_audit_finds_the_same_near_duplicates(stored):
    result = stored.run("audit", "--load-crawl", "finished", folder="finished")
    assert result["/about"]["closest_match"] == f"{site.ORIGIN}/teas/rooibos"


def test_a_rendered_page_keeps_its_facts_from_before_scripts(stored):
    with superspider.open_crawl(stored.home / "rendered") as crawl:
        titles = [
            crawl.facts(f"{site.ORIGIN}/app", raw=raw)["title"].title for raw in (True, False)
        ]
    assert titles == ["Loading", "Set by a script"]


@pytest.mark.parametrize("crawl", [*ANALYSED, "killed"])
def test_compare_with_itself_finds_no_change(stored, crawl):
    # A copy, since to open the shared one would upgrade it for every later test.
    shutil.copytree(stored.home / crawl, stored.home / "twin")
    found = json.loads(stored.run("compare", "twin", crawl, "--json").out)
    assert [
        kind for kind, count in found["counts"].items() if count and kind != "by_settings"
    ] == []


@pytest.mark.parametrize("crawl", [*ANALYSED, "killed"])
def test_as_the_baseline_of_an_incremental_crawl(stored, crawl):
    stored.proxy.routes[f"{site.ORIGIN}/teas/assam"] = page("/", title=None, body="<h1>assam</h1>")
    options = ("--baseline", crawl, "--incremental", "--format", "json", "--output", "new")
    result = stored.run(site.ORIGIN, *stored.reach, *options, folder="new")
    assert (result.code, result["/teas/oolong"]["title"]) == (0, "Loose oolong tea")
    changes = {(row["change"], row["code"], row["address"]) for row in result.report("changes")}
    assert ("introduced", "title_missing", f"{site.ORIGIN}/teas/assam") in changes


@pytest.mark.parametrize("crawl", ["interrupted", "killed", "finished", "rendered", "redirect_map"])
def test_resume_gives_the_rows_of_a_finished_crawl(stored, crawl):
    result = stored.run("resume", crawl, *stored.reach, folder=crawl)
    whole = stored.as_released(
        crawl if crawl in ("rendered", "redirect_map") else "finished", "urls"
    )
    assert (result.code, measured(result.report("urls"))) == (0, measured(whole))
    assert f"{site.ORIGIN}/about" not in stored.proxy.requested
    if crawl in ("interrupted", "killed"):  # One of the two was fetched then, and one now.
        assert result["/about"]["closest_match"] == f"{site.ORIGIN}/teas/rooibos"


def test_a_killed_crawl_opens_as_far_as_it_got(stored):
    keys = ("address", "status_code", "title", "skip_reason")
    assert [[row[key] for key in keys] for row in stored.export("killed").report("urls")] == [
        [row[key] for key in keys] for row in stored.as_released("interrupted", "urls")
    ]


def test_the_dashboard_shows_each(stored):
    for crawl in (*ANALYSED, "killed"):
        (stored.home / crawl).rename(stored.home / "reports" / crawl)
    with dashboard(stored.crawler) as board:
        listed = {row["folder"].rpartition("/")[2]: row for row in board.get("/crawls")["crawls"]}
        assert len(listed) == 7
        assert board.get("/watches")[0]["runs"] == 2
        for name, row in listed.items():
            crawl = f"/crawls/{row['id']}"
            overview = board.get(f"{crawl}/overview")
            assert board.get(f"{crawl}/plan/{overview['fix_first'][0]['id']}")["examples"]
            assert board.get(f"{crawl}/url", url=f"{site.ORIGIN}/teas/assam")["findings"]
            assert len(board.get(f"{crawl}/layout")["tabs"]) > 20
            if name in ANALYSED:
                rows = board.get(f"{crawl}/reports/urls", format="json")
                assert_kept(rows, stored.as_released(name, "urls"), but=TIMED)


def test_a_watch_keeps_its_events_and_goes_on(stored):
    def events():
        feed = json.loads(stored.run("watch", "feed", "teas", "--json").out)
        return [item["_superspider"] for item in feed["items"]]

    before = [
        item["_superspider"] for item in stored.as_released("reports/watches/teas", "feed")["items"]
    ]
    assert events() == before
    del stored.proxy.routes[f"{site.ORIGIN}/teas/oolong"]
    assert (
        stored.run("watch", "run", "teas", env={"SUPERSPIDER_PROXY": stored.proxy.origin}).code == 0
    )
    after = events()
    assert after[-len(before) :] == before
    new = {event["type"]: event["items"] for event in after[: -len(before)]}
    assert new["pages_removed"] == [f"{site.ORIGIN}/teas/oolong  gives 404"]
    assert new.keys().isdisjoint({"started", "pages_added", "fields_changed", "text_changed"})
