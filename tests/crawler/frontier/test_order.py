import threading

from tests.running import untimed
from tests.serving import Reply, page


def test_pages_go_before_images_and_scripts(serve, crawler):
    files = "".join(f'<img src="/{n}.png"><script src="/{n}.js"></script>' for n in range(20))
    links = "".join(f'<a href="/{n}">{n}</a>' for n in range(20))

    def site(target):
        if target == "/":
            return page(body=files + links)
        return page(title=target) if target[1:].isdigit() else Reply("", type="image/png")

    server = serve(site)
    crawler.crawl(server, "--concurrency", 1)
    asked = [seen.target for seen in server.seen if seen.target[1:2].isdigit()]
    assert (asked[:20], len(asked)) == ([f"/{n}" for n in range(20)], 60)


def test_discovery_goes_on_past_a_silent_page_and_takes_its_links_last(serve, crawler):
    reached, waited = threading.Event(), []

    def silent(_):
        waited.append(reached.wait(8))
        return page("/behind", title="Silent")

    def deep(_):
        reached.set()
        return page(title="Deep")

    routes = {"/": page("/silent", "/a"), "/silent": silent, "/a": page("/b"), "/b": page("/deep")}
    server = serve({**routes, "/deep": deep, "/behind": page(title="Behind")})
    runs = []
    for connections in (2, 16):
        reached.clear()
        runs.append(crawler.crawl(server, "--timeout", 9, "--concurrency", connections))
    assert waited == [True, True]
    assert (runs[0]["/behind"]["crawl_depth"], runs[0]["/behind"]["status_code"]) == (2, 200)
    assert untimed(runs[0].rows.values()) == untimed(runs[1].rows.values())
