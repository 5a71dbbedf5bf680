"""Links come back as they were stored, whichever of their words are shared."""

from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from superspider.crawler.frontier.addresses import Addresses
from superspider.store import links
from superspider.store.file import CrawlFile

ANCHORS = ["", "1", "1234567", "Our teas", "Our teas ", "OUR TEAS", "Thé vert", "x" * 300]
LINKS = st.tuples(
    st.sampled_from([f"https://example.com/{n}" for n in range(5)]),
    st.sampled_from(["link", "image"]),
    st.sampled_from(ANCHORS),
    st.sampled_from(["", "nofollow", "gallery[1]", "gallery[2]"]),
    st.sampled_from(["content", "footer"]),
    st.integers(0, 9),
)


def test_links_come_back_as_they_went_in_also_when_the_caches_overflow(tmp_path, monkeypatch):
    monkeypatch.setattr(links, "_CACHED", 3)
    monkeypatch.setattr(links, "_AT_ONCE", 4)
    with CrawlFile.create(tmp_path / "crawl.db") as file, closing(file):
        addresses, pages = Addresses(file), []

        @given(st.lists(LINKS, max_size=12))
        def store(page):
            pages.append(page)
            addresses.save_links(len(pages), page)

        store()
        assert [links.links_of(file.db, n + 1) for n in range(len(pages))] == pages
        assert file.scalar("SELECT count(*) FROM anchors")


def test_a_menu_s_words_are_not_stored_for_each_page(tmp_path):
    menu = [("https://example.com/", "link", text, "", "footer", 1) for text in ("Our teas", "2")]
    with CrawlFile.create(tmp_path / "crawl.db") as file, closing(file):
        addresses = Addresses(file)
        for page in range(1, 51):
            addresses.save_links(page, menu)
        assert file.scalar("SELECT count(*) FROM link_rows WHERE anchor_or_id = 'Our teas'") == 1
        assert file.scalar("SELECT count(*) FROM link_forms") == 1
        assert file.scalar("SELECT count(*) FROM links WHERE anchor = 'Our teas'") == 50
        assert file.scalar("SELECT count(*) FROM links WHERE anchor = 2") == 50
