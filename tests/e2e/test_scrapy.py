"""The same crawls through Scrapy's own tools."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest

import superspider
from tests.extending.examples import write_examples
from tests.running import ROOT, untimed, wait_until
from tests.scrapyd import running_scrapyd
from tests.serving import page, redirect, urlset

ROUTES = {
    "/": page("/a", "/b", "/c", title="=Home"),
    "/a": page("/b", title=None),
    "/b": redirect("/a"),
    "/sitemap.xml": urlset("/a", "/orphan"),
}
PROGRAMS = Path(sysconfig.get_path("scripts"))


def scrapy(*words):
    command = [sys.executable, "-m", "scrapy", "crawl", *map(str, words)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=120)


@pytest.mark.parametrize(
    ("spider", "command"), [("site", "crawl"), ("list", "list"), ("sitemap", "sitemap")]
)
def test_a_feed_holds_the_finished_rows(serve, crawler, tmp_path, spider, command):
    site = serve(ROUTES)
    (tmp_path / "urls.txt").write_text(f"{site.origin}/\n{site.origin}/b\n")
    target = {
        "site": site.origin,
        "list": tmp_path / "urls.txt",
        "sitemap": f"{site.origin}/sitemap.xml",
    }[spider]
    argument = f"{'file' if spider == 'list' else 'url'}={target}"
    feeds = ("-O", tmp_path / "feed.json", "-O", tmp_path / "feed.csv")
    done = scrapy(
        spider, "-a", argument, "-a", f"output={tmp_path / 'out'}", "-a", "max_urls=4", *feeds
    )
    assert done.returncode == 0
    assert "WARNING" not in done.stderr

    rows = json.loads((tmp_path / "feed.json").read_bytes())
    assert untimed(rows) == untimed(
        crawler.crawl(site, "--max-urls", 4, command=command, target=target).report("urls")
    )
    with (tmp_path / "feed.csv").open(encoding="utf-8", newline="") as file:
        by_address = {row["address"]: row for row in csv.DictReader(file)}
    assert "title_missing" in by_address[f"{site.origin}/a"]["issues"]
    if spider == "site":
        assert (
            by_address[f"{site.origin}/b"]["inlinks"],
            by_address[f"{site.origin}/"]["title"],
        ) == ("2", "'=Home")


def test_bad_arguments_get_a_line_and_exit_code_2():
    done = scrapy("site", "-a", "url=127.0.0.1:9", "-a", "max_url=1")
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "The nearest is 'max_urls'" in done.stderr


@pytest.fixture
def scrapyd(tmp_path):
    """A server that can import Super Spider only from the egg, as on a machine without it."""
    (home := tmp_path / "server").mkdir()
    (home / "sitecustomize.py").write_text(
        "import sys\nsys.meta_path[:] = [f for f in sys.meta_path if 'editable' not in repr(f).lower()]\n"
    )
    env = {**os.environ, "PYTHONPATH": str(home)}
    imported = subprocess.run(
        [sys.executable, "-c", "import superspider"], cwd=home, env=env, capture_output=True
    )
    assert imported.returncode, (
        "install the project with scripts/test, so that the egg is what runs"
    )
    with running_scrapyd(home, env) as node:
        yield node.port, node.ask


def test_scrapyd_runs_the_deployed_project(serve, crawler, tmp_path, scrapyd):
    port, ask = scrapyd
    project = tmp_path / "project"
    shutil.copytree(
        ROOT / "superspider", project / "superspider", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, project)
    (project / "scrapy.cfg").write_text(
        (ROOT / "scrapy.cfg").read_text().replace("6800", str(port))
    )
    deployed = subprocess.run(
        [PROGRAMS / "scrapyd-deploy"],
        cwd=project,
        capture_output=True,
        text=True,
        env={**os.environ, "no_proxy": "*"},
    )
    assert '"status": "ok"' in deployed.stdout, deployed.stdout + deployed.stderr
    assert json.loads(ask("listspiders.json?project=superspider"))["spiders"] == [
        "list",
        "site",
        "sitemap",
        "worker",
    ]

    site = serve(ROUTES)
    rule, pipeline = write_examples(tmp_path, "house_style.py", "warehouse.py")
    pages = tmp_path / "pages.db"
    job = json.loads(
        ask(
            "schedule.json",
            project="superspider",
            spider="site",
            url=site.origin,
            output=tmp_path / "out",
            plugin=f"{rule},{pipeline}",
            setting=['ITEM_PIPELINES={"warehouse.SavePages": 300}', f"PAGES_DATABASE={pages}"],
        )
    )["jobid"]
    wait_until(lambda: json.loads(ask(f"status.json?job={job}"))["currstate"] == "finished")
    assert "Fetched 5 URLs" in ask(f"logs/superspider/site/{job}.log")
    with superspider.open_crawl(tmp_path / "out") as crawl:
        assert untimed(crawl.urls()) == untimed(
            crawler.crawl(site, "--plugin", rule).report("urls")
        )
        assert "title_lacks_brand" in crawl.url(site.origin)["issues"]
    with closing(sqlite3.connect(pages)) as db:
        assert len(db.execute("SELECT * FROM pages").fetchall()) == 5
