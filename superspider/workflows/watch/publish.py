"""A watch's events as feeds, and posted to its webhook."""

import http.client
import json
import ssl
import time
from datetime import UTC, datetime
from html import escape
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import certifi

from superspider.model.retry import RETRIES, back_off
from superspider.model.urls.address import target_of
from superspider.model.version import VERSION
from superspider.results.export.writers import draft_for, printable
from superspider.results.query.rows import Row
from superspider.workflows.watch.store import Watch

_IN_A_FEED = 200
_SECONDS = 15


def text_of(event: Row, most: int = 100) -> str:
    rest = event["count"] - len(event["items"][:most])
    lines = [*event["items"][:most], *([f"and {rest:,} more"] if rest else [])]
    return "\n".join(map(printable, lines)) or printable(event["summary"])


def atom(watch: Watch) -> str:
    def add(parent: Element, **texts: str) -> Element:
        for tag, text in texts.items():
            SubElement(parent, tag).text = text
        return parent

    events = watch.events(_IN_A_FEED)
    updated = events[0]["at"] if events else datetime.now(UTC).isoformat()
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add(feed, id=f"urn:uuid:{watch.id}", title=f"Changes on {watch.url}", updated=updated)
    add(SubElement(feed, "author"), name="Super Spider")
    SubElement(feed, "link", href=watch.url)
    for event in events:
        entry = SubElement(feed, "entry")
        add(
            entry,
            id=f"urn:uuid:{event['id']}",
            title=printable(event["summary"]),
            updated=event["at"],
        )
        SubElement(entry, "category", term=event["type"])
        SubElement(entry, "content", type="html").text = f"<pre>{escape(text_of(event))}</pre>"
    indent(feed)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(feed, encoding="unicode")}\n'


def json_feed(watch: Watch) -> str:
    items = [
        {
            "id": event["id"],
            "title": event["summary"],
            "content_text": text_of(event),
            "date_published": event["at"],
            "tags": [event["type"]],
            "_superspider": event,
        }
        for event in watch.events(_IN_A_FEED)
    ]
    about = {"title": f"Changes on {watch.url}", "home_page_url": watch.url}
    return (
        json.dumps(
            {"version": "https://jsonfeed.org/version/1.1", **about, "items": items}, indent=1
        )
        + "\n"
    )


FEEDS = {"atom": atom, "json": json_feed}


def write_feeds(watch: Watch) -> None:
    for kind, render in FEEDS.items():
        with draft_for(feed := watch.folder / f"feed.{kind}") as draft:
            draft.write_text(render(watch), encoding="utf-8")
            draft.replace(feed)


def deliver(watch: Watch) -> str | None:
    """In order. At the first event that fails, the rest wait too. Returns the cause."""
    for number, event in watch.undelivered().items():
        for failures in range(RETRIES + 1):
            time.sleep(failures and back_off(failures, None))
            if (problem := _post(str(watch.webhook), event)) is None:
                watch.mark_delivered(number)
                break
        else:
            return problem
    return None


def _post(address: str, event: Row) -> str | None:
    """A redirect is not followed: it would turn the POST into a GET, and lose the event."""
    # Chat services show `text`, and read < and > as their own markup.
    text = escape(f"{event['watch']}: {printable(event['summary'])}", quote=False)
    headers = {
        "Content-Type": "application/json",
        "Idempotency-Key": event["id"],
        "User-Agent": f"SuperSpider/{VERSION}",
    }
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.netloc, timeout=_SECONDS)
    if url.scheme == "https":
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        connection = http.client.HTTPSConnection(url.netloc, timeout=_SECONDS, context=context)
    try:
        connection.request("POST", target_of(address), json.dumps({**event, "text": text}), headers)
        status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        return str(error) or type(error).__name__
    finally:
        connection.close()
    return None if 200 <= status < 300 else f"it answers {status}"
