"""How the lines of one format are taken apart, as SQL for DuckDB."""

from collections.abc import Mapping
from dataclasses import dataclass

FIELDS = (
    *("time", "date", "status", "agent", "client", "forwarded", "host", "port", "scheme"),
    *("request", "method", "target", "query", "sender"),
)
"""`request` is the whole first line of a request. Else `target` has its path, and perhaps query.

`sender` is Cloudflare's, which also logs its own Workers' requests, under the visitor's user agent.
"""


@dataclass(frozen=True)
class Layout:
    name: str
    fits: str
    """A test on `line`."""
    parts: str
    """Makes a list or a struct of it."""
    fields: tuple[tuple[str, str], ...]
    """Each that the format has, as an expression on `parts`."""
    time_format: str | None = None
    """For strptime, if the time is in none of the usual forms."""
    is_escaped_twice: bool = False

    def has(self, field: str) -> bool:
        return any(name == field for name, _ in self.fields)

    def select(self) -> str:
        given = dict(self.fields)
        return ", ".join(
            f"nullif(nullif({given[f]}, ''), '-') AS {f}" if f in given else f"NULL::TEXT AS {f}"
            for f in FIELDS
        )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def by_pattern(
    name: str, pattern: str, groups: list[str], time_format: str | None = None, **more: bool
) -> Layout:
    """`groups` names the field of each of the pattern's groups. A line may have more at its end."""
    whole = literal(rf"^\s*{pattern}(?:\s.*)?$")
    return Layout(
        name,
        f"regexp_matches(line, {whole})",
        f"regexp_extract(line, {whole}, [{', '.join(map(literal, groups))}])",
        tuple((field, f"parts.{field}") for field in groups),
        time_format,
        **more,
    )


def by_keys(name: str, paths: Mapping[str, tuple[str, ...]]) -> Layout:
    """For JSON lines. `paths` has the keys that lead to each field."""
    pointers = (
        literal("".join(f"/{key.replace('~', '~0').replace('/', '~1')}" for key in path))
        for path in paths.values()
    )
    named = literal('"' + paths["status"][-1] + '"')
    return Layout(
        name,
        f"contains(line, {named}) AND json_valid(line)",
        f"json_extract_string(line, [{', '.join(pointers)}])",
        tuple((field, f"parts[{place}]") for place, field in enumerate(paths, 1)),
    )
