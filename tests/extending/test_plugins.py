"""Plugins, through the real program. None is ever loaded into the tests' own process."""

import csv
import json
import os
import shutil
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

import superspider
from superspider.results.plan.tickets import Plan
from tests.extending.examples import EXAMPLES, SHOP, product, write_examples
from tests.running import ROOT, Crawler, Result
from tests.serving import Reply, page

PLUGINS = ("--plugin", "prices.py", "--plugin", "house_style")


@pytest.fixture(scope="module")
def shop(serve_module, module_crawler):
    write_examples(module_crawler.home, *EXAMPLES)
    return module_crawler.crawl(serve_module(dict(SHOP)), *PLUGINS)


@pytest.fixture
def copy(shop, tmp_path):
    """A crawler in a folder with no plugin, and a copy of that crawl."""
    shutil.copytree(shop.folder, tmp_path / "copy")
    return Crawler(tmp_path), tmp_path / "copy"


def found(crawl, *codes):
    return [
        (f["code"], urlsplit(f["address"]).path) for f in crawl.findings() if f["code"] in codes
    ]


def test_the_examples_add_columns_rules_and_a_report(shop):
    assert len([line for line in EXAMPLES["house_style.py"].splitlines() if line]) <= 10
    assert [shop[path]["price"] for path in ("/", "/a", "/dear")] == [None, 4.5, 1200]
    assert shop["/a"]["currency"] == "USD"
    details = {(f["code"], f["detail"]) for f in shop.report("issues_all")}
    assert details >= {
        ("title_lacks_brand", "“Home” lacks Acme."),
        ("price_is_zero", "Its price is 0.0."),
        ("price_is_odd", "It costs 1200.0; the mean is 242.7."),
    }
    assert [row["price"] for row in shop.report("prices")] == [1200, 4.5, 4.5, 4.5, 0]


def test_an_extractor_that_raises_costs_only_its_own_fact(shop):
    assert (shop["/ask"]["title"], shop["/ask"]["price"]) == ("Tea | Acme", None)
    assert "offer: its plugin raised ValueError: could not" in " ".join(
        shop["/ask"]["not_measured"]
    )
    outcomes = [shop.outcome(path, "price_is_zero") for path in ("/ask", "/", "/a", "/free")]
    assert outcomes == ["not_measured", "not_applicable", "passed", "failed"]


def assert_whole(folder):
    with superspider.open_crawl(folder) as crawl:
        assert found(crawl, "price_is_zero", "price_is_odd") == [
            ("price_is_zero", "/free"),
            ("price_is_odd", "/dear"),
        ]
        assert [row["price"] for row in crawl.urls(where="price > 100")] == [1200]
        assert len(list(crawl.urls(where="price IS NULL"))) == 2  # Not the one that raised.
        [row] = crawl.tab("shop", "free")
        assert list(row) == ["address", "title", "price", "currency", "detail"]
        assert {"House Style", "Shop"} <= {tab["label"] for tab in crawl.tabs()}
        assert len(list(crawl.report("prices"))) == 5
        [coverage] = (row for row in crawl.coverage() if row["code"] == "price_is_zero")
        assert [coverage[key] for key in ("passed", "failed", "not_measured")] == [4, 1, 1]
        [item] = (item for item in Plan(crawl).items() if item["code"] == "price_is_zero")
        assert Plan(crawl).ticket(item["id"])["why"] == "Google drops an offer with no price."


def test_without_its_plugins_a_crawl_opens_whole_and_stays_so_when_judged_again(copy):
    crawler, folder = copy
    assert_whole(folder)
    assert crawler.run("audit", "--load-crawl", folder, "--title-min-chars", 3).code == 0
    assert_whole(folder)
    words = ("--save-report", "prices", "--export-tabs", "shop:odd", "--format", "csv")
    assert crawler.run("export", "--load-crawl", folder, *words).code == 0
    with (folder / "shop_odd.csv").open(encoding="utf-8-sig") as file:
        assert [row["Price"] for row in csv.DictReader(file)] == ["1200.0"]
    muted = crawler.run("audit", "--load-crawl", folder, "--disable", "price_is_zero")
    assert (muted.code, "--plugin prices" in muted.err) == (2, True)


@pytest.mark.parametrize("words", [("resume",), ("again",), ("recheck", "/a", "--load-crawl")])
def test_nothing_is_fetched_for_it_without_them(copy, words):
    done = copy[0].run(*words, copy[1])
    assert (done.code, "used the plugin prices" in done.err) == (2, True)


def test_a_crawl_without_them_resolves_none_of_their_findings(shop, copy):
    crawler, folder = copy
    crawler.run(shop.origin, "--output", "plain", "--baseline", folder, "--format", "json")
    changes = json.loads((crawler.home / "plain/changes.json").read_bytes())
    assert {row["change"] for row in changes if row["code"] == "price_is_zero"} == {"not_rechecked"}

    write_examples(crawler.home, "house_style.py", "prices.py")
    assert crawler.run("audit", "--load-crawl", "plain", *PLUGINS).code == 0
    later = Result(subprocess.CompletedProcess((), 0, "", ""), crawler.home / "plain", shop.origin)
    assert later.outcome("/", "title_lacks_brand") == "failed"
    assert later.outcome("/free", "price_is_zero") == "not_measured"
    assert later.outcome("/dear", "price_is_odd") == "not_measured"


def test_a_resume_and_an_edit_of_the_plugin(serve, crawler):
    [plugin] = write_examples(crawler.home, "prices.py")
    site = serve(dict(SHOP))
    first = crawler.crawl(site, "--plugin", plugin, "--max-urls", 2)
    assert crawler.resume(site, first.folder, "--plugin", plugin, "--max-urls", 0)["/dear"]["price"]
    plugin.write_text(EXAMPLES["prices.py"].replace("Offer(float", "Offer(2 * float"), "utf-8")
    reuse = ("--incremental", "--baseline", first.folder)
    assert crawler.crawl(site, "--plugin", plugin, *reuse)["/a"]["price"] == 9


FAULTY = """
import os
from superspider.plugin import *

TAB = Tab("faulty", "Faulty")
ABOUT = dict(title="t", why="w", fix="f", says="s")

def declare(name, read):
    kind = fact(group="Faulty")(type(name.title(), (), {"__annotations__": {name: int}, name: column(name, "")}))
    read.__annotations__ = {"return": kind}
    extractor(read)
    return kind

Crashes = declare("crashes", lambda page: os._exit(1))
Edits = declare("edits", lambda page: page.document.remove("title") and None)
Wrong = declare("wrong", lambda page: Wrong("many"))
Huge = declare("huge", lambda page: Huge(10**30))
Sound = declare("sound", lambda page: Sound(len(page.select("title"))))

@TAB.page_rule("raises", ERROR, **ABOUT)
def raises(title: Title):
    yield Hit(share=1 / 0)

@TAB.page_rule("no_hit", ERROR, **ABOUT)
def no_hit(title: Title):
    yield "text"

@TAB.page_rule("no_json", ERROR, **ABOUT)
def no_json(title: Title):
    yield Hit(what=object())

TAB.site_rule("bad_sql", "bad_sql", ERROR, sql="SELEC", **ABOUT)
TAB.site_rule("no_id", "no_id", ERROR, sql="SELECT address FROM urls", **ABOUT)
report("broken", "", "SELECT nothing FROM urls")
"""


def test_each_fault_costs_only_its_own_outcome(serve, crawler):
    (crawler.home / "faulty.py").write_text(FAULTY)
    done = crawler.crawl(serve({"/": page()}), "--plugin", "faulty.py", "--save-all-reports")
    assert (done.code, done["/"]["title"], done["/"]["sound"]) == (0, "A page", 1)
    with done.open() as crawl:
        assert crawl.gaps(done.origin).keys() >= {"crashes", "wrong", "huge"}
    errors = {row["code"] for row in done.report("coverage") if row["error"]}
    assert errors == {"raises", "no_hit", "no_json", "bad_sql", "no_id"}
    assert "The report broken of the plugin faulty failed" in done.err
    assert not (done.folder / "broken.json").exists()


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("a.py", "raise KeyError('k')", "a.py, line 2: KeyError: 'k'"),
        ("a.py", "def (", "SyntaxError"),
        ("json.py", "", "there is a module called json already"),
        ("a.py", "Tab('images', 'x')", "there is a tab called images already"),
        ("a.py", "@fact(group='x')\nclass A:\n title: str = column('', '')", "a column called title"),
        ("a.py", "@fact(group='x')\nclass Order:\n a: int", "cannot be called order"),
        ("a.py", "@fact(group='x')\nclass A:\n a: list[str]", "tuple[str, ...]"),
        ("a.py", "@TABS['h1'].page_rule('x', INFO, title='', why='', fix='', says='')\ndef r(page): pass", "needs a fact"),
        ("a.py", "import superspider\nsuperspider.crawl('127.0.0.1:9')", '__name__ == "__main__"'),
    ],
)  # fmt: skip
def test_a_plugin_that_cannot_be_loaded_is_named(crawler, name, source, said):
    (crawler.home / name).write_text(f"from superspider.plugin import *\n{source}")
    done = crawler.run("rules", "--plugin", name)
    assert (done.code, said in done.err) == (2, True), done.err


def test_only_the_users_own_command_loads_code(crawler):
    (crawler.home / "mark.py").write_text("open('marked', 'w').close()")
    for setting in ('plugin = ["mark.py"]', 'set = ["ADDONS={\\"mark.A\\": 1}"]'):
        (crawler.home / "audit.toml").write_text(setting)
        done = crawler.run("127.0.0.1:9", "--config", "audit.toml")
        assert (done.code, "loads code" in done.err) == (2, True)
    assert crawler.run("watch", "add", "127.0.0.1:9", "--plugin", "string").code == 2
    assert not (crawler.home / "marked").exists()
    assert crawler.run("tabs", env={"SUPERSPIDER_PLUGINS": "mark.py"}).code == 0
    assert (crawler.home / "marked").exists()


def test_a_provider(serve, crawler):
    def warehouse(target):
        asked = parse_qs(urlsplit(target).query)
        path = urlsplit(asked["url"][0]).path
        units = {"/": None, "/free": 0}.get(path, 7)
        return Reply(json.dumps({"units": units} if path != "/c" else {asked["key"][0]: 1}))

    write_examples(crawler.home, "stock.py")
    service, site = serve(warehouse), serve(dict(SHOP))
    env = {"STOCK_SERVICE": service.origin, "STOCK_KEY": "s3cret-key", "no_proxy": "*"}
    done = crawler.crawl(site, "--plugin", "stock.py", env=env)
    assert [(done[p]["in_stock"], done[p]["stock_state"]) for p in ("/", "/a", "/c", "/gone")] == [
        (None, "collected"),
        (7, "collected"),
        (None, "failed"),
        (None, "not_applicable"),
    ]
    outcomes = [done.outcome(path, "sold_out") for path in ("/a", "/free", "/c")]
    assert outcomes == ["passed", "failed", "not_measured"]
    assert {row["label"] for row in done.report("providers")} == {"Warehouse"}

    service.seen.clear()
    crawler.run("enrich", "--load-crawl", done.folder, "--plugin", "stock.py", env=env)
    assert len(service.seen) == 1  # Only the one that failed.
    assert crawler.run("audit", "--load-crawl", done.folder).code == 0
    with done.open() as crawl:
        assert found(crawl, "sold_out") == [("sold_out", "/free")]
        assert len(list(crawl.urls(where="in_stock IS NULL"))) == 2
        assert {row["label"] for row in crawl.report("providers")} == {"Warehouse"}


SCRIPT = """
import sys
import superspider
import test_prices

{rule}

if __name__ == "__main__":
    test_prices.test_a_free_product()
    with superspider.crawl(sys.argv[1], output="out") as crawl:
        print(*sorted({{row["code"] for row in crawl.findings()}}))
"""


def test_a_script_that_declares_a_rule_and_tests_another(serve, tmp_path):
    write_examples(tmp_path, "prices.py", "test_prices.py")
    (tmp_path / "mine.py").write_text(SCRIPT.format(rule=EXAMPLES["house_style.py"]), "utf-8")
    site = serve({"/": product("$0", title="Tea")})
    command = [sys.executable, "mine.py", site.origin]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert {"price_is_zero", "title_lacks_brand"} <= set(done.stdout.split()), done.stderr


def test_python_gives_a_plugin_to_one_crawl_alone(serve, tmp_path, monkeypatch):
    write_examples(tmp_path, "prices.py")
    monkeypatch.chdir(tmp_path)
    site = serve({"/": product("$3")})
    with superspider.crawl(site.origin, plugin="prices", output=tmp_path / "out") as crawl:
        assert crawl.url(site.origin)["price"] == 3
    assert "prices" not in sys.modules


def test_an_installed_package_needs_no_option(serve, tmp_path):
    (package := tmp_path / "package").mkdir()
    write_examples(package, "prices.py", "pyproject.toml")
    install = "-m pip install -q --no-deps --no-index --no-build-isolation --target".split()
    subprocess.run([sys.executable, *install, tmp_path / "site", package], check=True)
    shutil.rmtree(package)
    assert not tmp_path.is_relative_to(ROOT)
    site = serve({"/": product("$0")})
    subprocess.run(
        Crawler(tmp_path).command(site.origin, "--output", tmp_path / "out", "--quiet"),
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )
    with superspider.open_crawl(tmp_path / "out") as crawl:
        assert found(crawl, "price_is_zero") == [("price_is_zero", "/")]
