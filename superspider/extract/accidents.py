"""Text that nobody meant to publish. It counts wherever it shows, in the main text or outside."""

import re
from collections.abc import Iterator
from itertools import islice

from superspider.model.facts.markup import Slip
from superspider.model.facts.text import around

_LEAK = re.compile(
    r"\[object Object\]|Traceback \(most recent call last\)|Stack trace: ?#0"
    r"|(?:Fatal error|Warning|Notice): .{1,300} on line \d+|\bat [\w.$]+\([\w.]+\.java:\d+\)"
)
_LEAK_HINTS = ("[object", "Traceback", "Stack trace", " on line", ".java:")
_GARBLED = re.compile("\ufffd|[ÂÃ][\x80-\xbf‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]|â€")
_HINTS = (*_LEAK_HINTS, "\ufffd", "Â", "Ã", "â€", "psum", "PSUM")


def may_be_in(raw_text: str) -> bool:
    """A quick test that spares most pages a second reading."""
    return any(hint in raw_text for hint in _HINTS)


def find(text: str) -> Iterator[Slip]:
    if (at := text.lower().find("lorem ipsum")) >= 0:
        yield Slip("lorem_ipsum", around(text, at, at + 11))
    if any(hint in text for hint in _LEAK_HINTS) and (leak := _LEAK.search(text)):
        yield Slip("template_leak", around(text, *leak.span()))
    if len(garbled := list(islice(_GARBLED.finditer(text), 3))) == 3:
        yield Slip("garbled", around(text, *garbled[0].span()))
