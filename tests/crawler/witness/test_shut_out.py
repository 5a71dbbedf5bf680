"""Outages, bans and lost logins are never the site's findings."""

import random
import signal

import pytest

from superspider.crawler.start.new import new_crawl
from superspider.crawler.start.target import Target
from superspider.store.status import Mode
from tests.crawler.witness.faults import FAULTS, Fickle, tree
from tests.in_process import InProcess
from tests.running import free_port, untimed, wait_until
from tests.serving import Reply, Server, in_turn, page, redirect

OPTIONS = ("--disable", "slow_server_response")
in_process = pytest.mark.in_process


def results(crawl):
    rows = sorted(untimed(crawl.report("urls")), key=lambda row: row["address"])
    return rows, sorted(map(str, crawl.report("issues_all")))


@pytest.fixture(scope="module")
def site(serve_module, tmp_path_factory):

    server = serve_module(Fickle(tree(60)))
    server.calm = InProcess(tmp_path_factory.mktemp("calm")).crawl(server, *OPTIONS)
    return server


@in_process
def test_the_sites_own_faults_are_reported_at_little_cost(site):
    calm = site.calm
    statuses = [calm[path]["status_code"] for path in ("/closed/11", "/crashes", "/gone")]
    assert (calm.code, statuses) == (0, [403, 500, 404])
    pages = [path for path in site.requested if path.startswith("/s") and path[2].isdigit()]
    assert sum(site.requested[path] - 1 for path in pages) <= 8


@in_process
@pytest.mark.parametrize("fault", FAULTS)
def test_it_stops_and_a_resume_gives_an_unbroken_crawls_rows(crawler, site, fault):
    site.routes.plan(15, fault)
    stopped = crawler.crawl(site, *OPTIONS, "--outage-wait", 0)
    assert (stopped.code, "shut out" in stopped.err, "superspider resume" in stopped.out) == (
        3,
        True,
        True,
    )
    assert site.routes.refused < 60
    for path in stopped.fetched:
        assert [stopped[path][k] for k in ("status_code", "title")] == [
            site.calm[path][k] for k in ("status_code", "title")
        ]
    site.routes.plan()
    assert results(crawler.resume(site, stopped.folder)) == results(site.calm)


@in_process
def test_it_waits_and_goes_on_more_slowly(crawler, site):
    site.routes.plan(15, "ban", returns=True)
    site.seen.clear()
    assert results(crawler.crawl(site, *OPTIONS, "--rate", 100)) == results(site.calm)
    assert site.seen[-1].at - site.seen[-41].at > 40 * 0.018


@pytest.mark.parametrize("seed", [1, 2])
def test_random_outages_bans_and_kills_change_no_row(crawler, serve, seed):
    rng, fickle = random.Random(seed), Fickle(tree(130))
    server = serve(fickle)
    calm = crawler.crawl(server, *OPTIONS)
    folder = crawler.new_folder()
    words = ("crawl", server.origin, "--output", folder, *OPTIONS)
    for ending in rng.sample([None, None, signal.SIGKILL, signal.SIGINT], 4):
        after, returns = rng.randint(9, 20), bool(ending) and rng.random() < 0.5
        fickle.plan(after, rng.choice(list(FAULTS)), returns=returns)
        process = crawler.launch(*words, "--rate", 100, "--outage-wait", 30 if ending else 0.2)
        if ending:
            moment = after + rng.randint(-3, 6)
            wait_until(lambda moment=moment: fickle.requests >= moment)
            process.send_signal(ending)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode in (3, 130, -signal.SIGKILL)
        words = ("resume", folder)
    fickle.plan()
    resumed = crawler.resume(server, folder, "--format", "json", "--save-all-reports", "--rate", 0)
    assert (resumed.code, results(resumed)) == (0, results(calm))


@in_process
@pytest.mark.parametrize(
    "refusal", [redirect("/login", 302), Reply("", 401), page(title="Sign in")]
)
def test_a_login_that_ends_or_is_mistyped(crawler, serve, refusal):
    private = [f"/in/{n}" for n in range(20)]
    mixed = [path for n, each in enumerate(private) for path in (each, f"/public/{n}")]
    allowance = iter(range(5))

    def behind_login(handler):
        cookie = handler.headers["Cookie"]
        is_in = cookie == "id=fresh" or (cookie == "id=first" and next(allowance, None) is not None)
        return page(title=handler.path) if is_in else refusal

    routes = {path: page(title=f"Open {n}") for n, path in enumerate(mixed)}
    server = serve({"/": page(*mixed), **routes, **dict.fromkeys(private, behind_login)})
    first = crawler.crawl(server, "--cookie", "id=first", "--outage-wait", 0, "--concurrency", 1)
    assert (first.code, "login has ended" in first.err) == (3, True)
    assert crawler.resume(server, first.folder, "--cookie", "id=typo").code == 3
    last = crawler.resume(server, first.folder, "--cookie", "id=fresh")
    assert (last.code, [last[path]["title"] for path in private]) == (0, private)
    assert "/login" not in last.rows


@in_process
def test_a_lost_network_breaks_no_external_link(crawler, serve):
    port, is_online = free_port(), [True]

    def last_page(_):
        is_online[0] = False
        return page(f"http://127.0.0.2:{port}/")

    routes = {"/": page("/a"), "/a": last_page}
    server = serve(lambda target: routes.get(target) if is_online[0] else FAULTS["silence"](target))
    stopped = crawler.crawl(server, "--outage-wait", 0)
    assert (stopped.code, "Check your connection" in stopped.err) == (3, True)
    assert [f["code"] for f in stopped.report("issues_all") if f["severity"] == "error"] == []
    server.routes = routes
    with Server({"/": page()}, host="127.0.0.2", port=port) as other:
        assert crawler.resume(server, stopped.folder)[f"{other.origin}/"]["status_code"] == 200


@in_process
def test_one_host_of_a_list_that_bans_us_does_not_stop_the_others(crawler, serve):

    routes = {f"/{n}": page(title=f"Page {n}") for n in range(40)}
    banning, kind = serve(Fickle(routes)), serve(routes, host="127.0.0.2")
    banning.routes.plan(12, "ban")
    urls = Target(Mode.LIST, [each.origin + path for path in routes for each in (banning, kind)])
    folder = crawler.new_folder()
    result = crawler.run_prepared(
        lambda given: new_crawl(urls, given | {"output": folder}),
        ("--outage-wait", 0),
        folder,
        kind,
    )
    assert (result.code, {result[path]["status_code"] for path in routes}) == (3, {200})
    assert {row["status_code"] for row in result.rows.values()} == {200, None}


@in_process
def test_a_scattered_failure_is_tried_once_more_at_the_end(crawler, serve):
    hub = in_turn(*[Reply("", 500)] * 3, page("/behind"))
    site = crawler.crawl(serve({"/": page("/hub"), "/hub": hub, "/behind": page()}))
    assert [site["/hub"][key] for key in ("status_code", "attempts", "first_status")] == [
        200,
        4,
        "500",
    ]
    assert site["/behind"]["status_code"] == 200


@in_process
def test_a_dead_pooled_connection_is_no_failure(crawler, serve):
    def once_a_connection(handler):
        if getattr(handler, "has_answered", False):
            handler.close_connection = True
            return None
        handler.has_answered = True
        return page(*(f"/{n}" for n in range(8)), title=handler.path)

    site = crawler.crawl(serve(lambda target: once_a_connection if "." not in target else None))
    assert {(row["status_code"], row["attempts"]) for row in site.rows.values()} == {(200, 1)}
