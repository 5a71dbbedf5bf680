"""Emissions per view, by version 4 of the Sustainable Web Design model."""

import sqlite3

from superspider.inputs.config.model import Config
from superspider.model.facts.site import Carbon
from superspider.store import tables

_BANDS = ((0.040, "A+"), (0.079, "A"), (0.145, "B"), (0.209, "C"), (0.278, "D"), (0.359, "E"))


def grams(transferred: int, config: Config) -> float:
    """Green hosting spares the data centre's running, and nothing else."""
    operational = config.carbon_operational_kwh[config.green_hosting :]
    kwh_per_gb = sum(operational) + sum(config.carbon_embodied_kwh)
    return transferred / 1e9 * kwh_per_gb * config.carbon_grid_intensity


def rating(emitted: float) -> str:
    return next((band for most, band in _BANDS if emitted <= most), "F")


def weigh_pages(db: sqlite3.Connection, config: Config) -> None:
    """A first view loads each resource once. Media and the other sizes of a srcset are left out.

    A rendered page weighs what it really loaded.
    """
    db.execute("DELETE FROM carbon")
    if not config.carbon:
        return
    for url_id, own, loaded, unweighed in db.execute(
        """
        SELECT id, page.transfer_bytes, total(part.transfer_bytes),
               count(target_id) - count(part.transfer_bytes)
        FROM urls JOIN response AS page ON page.url_id = id
        LEFT JOIN (
            SELECT DISTINCT source_id, target_id FROM links
            WHERE kind IN ('image', 'script', 'stylesheet', 'font', 'frame') AND rel <> 'srcset'
              AND position <> 'css'
        ) ON source_id = id
        LEFT JOIN chain ON chain.url_id = target_id
        LEFT JOIN response AS part ON part.url_id = coalesce(final_id, target_id)
        WHERE internal AND page.kind = 'html' AND page.status_code = 200 AND page.cut IS NULL
        GROUP BY id
        """
    ):
        weight = own + int(loaded)
        sql = "SELECT render_bytes, render_requests_withheld FROM traffic WHERE url_id = ?"
        weight, unweighed = db.execute(sql, (url_id,)).fetchone() or (weight, unweighed)
        emitted = grams(weight, config)
        tables.save(db, url_id, [Carbon(weight, unweighed, round(emitted, 5), rating(emitted))])
