"""Check the stored main text against the user's word list."""

import re
import sqlite3

from superspider.inputs.config.model import Config
from superspider.inputs.files.word_list import read_word_list, spelt
from superspider.model.facts.site import Spelling
from superspider.model.facts.text import unpack_prose
from superspider.store import tables

_SHOWN = 50
# Not part of an address, a file name, a number or an identifier.
_WORD = re.compile(
    r"(?<![\w@/\\#'\ufffc])(?<!\w\.)[^\W\d_]{2,40}(?:'[^\W\d_]{1,3})?(?![\w@/\\\ufffc(]|[.:]\S)"
)


def check_spelling(db: sqlite3.Connection, config: Config) -> None:
    if config.word_list and not config.word_list.exists():
        return  # The crawl has moved to a machine without it, and keeps what was found.
    db.execute("DELETE FROM spelling")
    if config.word_list is None:
        return
    words = read_word_list(config.word_list)
    commonest = (
        "SELECT text_language FROM prose WHERE text_language NOT NULL GROUP BY 1"
        " ORDER BY count(*) DESC, 1"
    )
    language = (
        config.word_list_language or words.language or (db.execute(commonest).fetchone() or [""])[0]
    )
    accepted = {spelt(word).casefold() for word in config.ignore_words}
    for url_id, body in db.execute(
        "SELECT url_id, body FROM content JOIN prose USING (url_id) JOIN urls ON id = url_id"
        " JOIN texts ON hash = text_hash WHERE internal AND coalesce(text_language, ?1) = ?1",
        (re.split("[-_]", language.lower())[0],),
    ):
        wrong = [
            word
            for word in dict.fromkeys(_WORD.findall(spelt(unpack_prose(body))))
            # Capitals inside a word mark an acronym or a brand.
            if word[1:].islower() and word.casefold() not in accepted and not words.knows(word)
        ]
        tables.save(db, url_id, [Spelling(len(wrong), tuple(wrong[:_SHOWN]))])
