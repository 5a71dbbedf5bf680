"""A later version that declares a column, two facts, a setting and rules, with no other edit."""

import os
import shutil
from xml.etree import ElementTree

import pytest

import superspider
from tests.running import ROOT
from tests.upgrades import site
from tests.upgrades.conftest import assert_kept
from tests.web.serving import dashboard

TEXTS = 'title="Trial", why="Why.", fix="Fix.", says="It has {what}."'
EDITS = {
    "model/facts/page.py": (
        '    title_count: int',
        '    trial_column: int | None = column("Trial", "New.", default=7, kw_only=True)\n    title_count: int',
    ),
    "model/facts/markup.py": ("", '@fact(version=1, group="Content")\nclass Trial:\n    trial_fact: int = column("Trial Fact", "New.")'),
    "model/facts/site.py": ("", '@fact(version=1, group="Graph", stage=Stage.ANALYSIS)\nclass Later:\n    trial_analysis: int = column("Trial Analysis", "New.")'),
    "inputs/config/model.py": ("    h1_max_chars", '    trial_limit: int = _threshold(1, "New.")\n    h1_max_chars'),
    "rules/titles.py": ("", f'''
from superspider.model.facts.markup import Trial

@TAB.page_rule("trial_old", WARNING, {TEXTS})
def trial_on_old_facts(title: Title) -> Iterator[Hit]:
    if title.title is None:
        yield Hit(what="no title")

@TAB.page_rule("trial_column", WARNING, {TEXTS})
def trial_on_column(title: Title) -> Iterator[Hit]:
    if title.trial_column is None:
        yield Hit(what="no value")

@TAB.page_rule("trial_fact", WARNING, {TEXTS})
def trial_on_fact(trial: Trial) -> Iterator[Hit]:
    yield Hit(what="it")

TAB.site_rule("trial_in_sql", "trial_sql", WARNING, {TEXTS},
    sql="SELECT url_id, 1 AS what FROM scope JOIN title USING (url_id) WHERE trial_column IS NULL")
'''),
}  # fmt: skip
RULES = ("trial_on_old_facts", "trial_on_column", "trial_on_fact", "trial_in_sql")
COLUMNS = ("trial_column", "trial_fact", "trial_analysis")
ABOUT = f"{site.ORIGIN}/about"


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """The environment in which that version runs."""
    folder = tmp_path_factory.mktemp("later")
    shutil.copytree(ROOT / "superspider", folder / "superspider")
    for name, (old, new) in EDITS.items():
        text = (path := folder / "superspider" / name).read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1) if old else f"{text}\n{new}\n", encoding="utf-8")
    return {"PYTHONPATH": str(folder)}


def outcomes(result):
    rows = (row for row in result.report("coverage") if row["code"] in RULES)
    kinds = ("passed", "failed", "not_measured", "error")
    return {row["code"]: [kind for kind in kinds if row[kind]] for row in rows}


def test_exports_say_not_measured(stored, later):
    result = stored.export("finished", env=later)
    assert_kept(result.report("urls"), stored.as_released("finished", "urls"), but=["not_measured"])
    assert [result["/about"][key] for key in COLUMNS] == [None] * 3
    [gap] = [line for line in result["/about"]["not_measured"] if "the crawl was made by" in line]
    assert {"later", "trial", "trial_column"} <= set(gap.partition(":")[0].split(" and "))
    assert outcomes(result) == {code: ["not_measured"] for code in RULES}
    cases = ElementTree.parse(result.folder / "junit.xml").iter("testcase")
    assert [case[0].tag for case in cases if case.get("name") in RULES] == ["skipped"] * 4
    assert "newer than this crawl" in (result.folder / "audit.html").read_text("utf-8")


def test_the_dashboard_says_not_measured(stored, later):
    with dashboard(stored.crawler, "--load-crawl", "finished", env=os.environ | later) as board:
        crawl = f"/crawls/{board.get('/crawls')['named']}"
        rules = [rule for rule in board.get(f"{crawl}/rules") if rule["code"] in RULES]
        assert [rule["urls"] for rule in rules] == [None] * 4
        table = board.get(f"{crawl}/rows", columns=",".join(["title", *COLUMNS]), search="/about")
        assert (table["rows"][0]["title"], table["unmeasured"][0]) == (None, list(COLUMNS))
        assert set(COLUMNS) <= set(board.get(f"{crawl}/url", url=ABOUT)["unmeasured"])


def test_audit_runs_what_the_stored_facts_allow(stored, later):
    result = stored.run("audit", "--load-crawl", "finished", folder="finished", env=later)
    assert {"trial_on_old_facts", "title_missing"} <= set(result["/about"]["issues"])
    assert outcomes(result) == {
        **{code: ["not_measured"] for code in RULES},
        "trial_on_old_facts": ["passed", "failed"],
    }
    [line] = [line for line in result.out.splitlines() if "Newer than this crawl" in line]
    assert "trial_column" in line
    assert "later" not in line  # The analysis has run again.


def test_resume_measures_it_on_the_rest_and_judges_all_alike(stored, later):
    result = stored.run("resume", "interrupted", *stored.reach, folder="interrupted", env=later)
    assert [result[path]["trial_column"] for path in ("/about", "/teas/rooibos")] == [None, 7]
    assert [
        "trial_column" in str(result[path]["not_measured"]) for path in ("/about", "/teas/rooibos")
    ] == [True, False]
    assert "trial_on_old_facts" in result["/about"]["issues"]
    assert outcomes(result)["trial_on_column"] == ["passed", "not_measured"]


def test_a_comparison_takes_no_new_rule_for_a_new_fault(stored, later):
    options = ("--baseline", "rendered", "--format", "json", "--output", "new")
    result = stored.run(site.ORIGIN, *stored.reach, *options, folder="new", env=later)
    changes = [
        (row["change"], row["code"]) for row in result.report("changes") if row["code"] in RULES
    ]
    assert changes == [("by_settings", "trial_on_old_facts")]


def test_what_only_the_file_knows_still_shows_and_is_kept(stored, later):
    """That version makes the crawl, and this one opens it."""
    options = ("--trial-limit", 5, "--severity", "trial_on_old_facts=error", "--output", "new")
    assert stored.run(site.ORIGIN, *stored.reach, *options, env=later).code == 0
    result = stored.export("new")
    [finding] = [row for row in result.report("issues_all") if row["code"] == "trial_on_old_facts"]
    assert (finding["address"], finding["severity"], finding["detail"]) == (
        ABOUT,
        "error",
        "It has no title.",
    )
    assert "Trial: /about" in [item["title"] for item in result.report("plan")["items"]]
    with superspider.open_crawl(stored.home / "new") as crawl:
        assert [row["address"] for row in crawl.tab("page_titles", "trial_old")] == [ABOUT]
        assert crawl.outcomes(ABOUT)["trial_on_old_facts"] == "failed"

    assert stored.run("audit", "--load-crawl", "new", "--h1-max-chars", 5).code == 0
    back = stored.run("audit", "--load-crawl", "new", "--format", "json", folder="new", env=later)
    assert (back["/about"]["trial_column"], outcomes(back)["trial_on_column"][0]) == (7, "passed")
    assert "error" in [row["severity"] for row in back.report("issues_all") if row["code"] in RULES]
    assert "trial" not in str(back["/about"]["not_measured"])
