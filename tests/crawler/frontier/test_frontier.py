"""The frontier by itself: results are handed to it in any order, and no request is made."""

import random
from contextlib import closing

import pytest

from superspider.crawler.frontier.frontier import Frontier
from superspider.crawler.start.new import new_crawl
from superspider.crawler.start.target import Target
from superspider.store.file import CrawlFile
from superspider.store.status import Mode

SITE = "http://127.0.0.1:9"


def tangle(path):
    rng = random.Random(path)
    return [(f"/{rng.randrange(80)}", "link") for _ in range(3)]


def settle(frontier, ticket, site):
    links = [
        (SITE + path, kind, "", "", "content", 1)
        for path, kind in site(ticket.address[len(SITE) :])
    ]
    frontier.addresses.save_links(ticket.id, links)
    frontier.settle(ticket, None, None)


def walk(frontier, site, seed=0, at_once=1, most=10_000):
    """Returns the paths that it leased."""
    rng, in_flight, leased = random.Random(seed), [], []
    for _ in range(most):
        while len(in_flight) < at_once and (ticket := frontier.queue.lease("", True)):
            in_flight.append(ticket)
            leased.append(ticket.address[len(SITE) :])
        if not in_flight:
            break
        settle(frontier, in_flight.pop(rng.randrange(len(in_flight))), site)
    return leased


def states(file):
    return sorted(file.db.execute("SELECT address, state, skip, turn, depth FROM urls"))


@pytest.fixture
def begin(tmp_path):
    files = []

    def make(**given):
        run = new_crawl(Target(Mode.SITE, SITE), {"output": tmp_path / str(len(files)), **given})
        files.append(run.file)
        return run.file, Frontier(run.file, run.config)

    yield make
    for file in files:
        file.close()


def test_links_are_followed_breadth_first_and_once(begin):
    site = {"/": ["/a", "/b"], "/a": ["/c", "/", "/b"], "/b": ["/d", "/c"]}
    _, frontier = begin()
    assert walk(frontier, lambda path: [(p, "link") for p in site.get(path, ())]) == [
        "/",
        "/a",
        "/b",
        "/c",
        "/d",
    ]
    assert frontier.exhausted


@pytest.mark.parametrize(
    "limit", [{}, {"max_urls": 30}, {"max_depth": 3}, {"max_urls_per_depth": 4}]
)
def test_the_order_of_arrival_changes_nothing(begin, limit):
    found = []
    for seed, at_once in ((0, 1), (1, 4), (2, 16)):
        file, frontier = begin(**limit)
        found.append((walk(frontier, tangle, seed, at_once), states(file)))
    assert found[0] == found[1] == found[2]
    assert len(found[0][0]) > 10


def test_what_was_in_flight_at_a_kill_is_leased_again(begin):
    unbroken, frontier = begin()
    walk(frontier, tangle)
    file, frontier = begin()
    walk(frontier, tangle, at_once=8, most=20)
    frontier.save()
    file.commit()
    walk(frontier, tangle, at_once=8, most=5)  # These are lost.
    file.close()
    with closing(CrawlFile.open(file.path, write=True)) as reopened:
        walk(Frontier(reopened, reopened.config), tangle)
        assert states(reopened) == states(unbroken)


def test_a_redirect_is_followed_only_so_far(begin):
    file, frontier = begin(max_redirects=2)
    leased = walk(
        frontier, lambda path: [("/r", "link")] if path == "/" else [(f"{path}r", "redirect")]
    )
    assert leased == ["/", "/r", "/rr", "/rrr"]
    assert file.scalar("SELECT skip FROM urls WHERE address = ?", f"{SITE}/rrrr") == "max_redirects"


def test_a_resource_is_fetched_past_the_depth_at_which_links_end(begin):
    _, frontier = begin(max_depth=0)
    assert walk(frontier, lambda path: [("/a", "link"), ("/a.png", "image")] * (path == "/")) == [
        "/",
        "/a.png",
    ]
