"""Ask 30 visitors' questions of three small shop and service sites.

usage: python -m benchmarks.ask_small
"""

import sys
import tempfile
import tomllib
from html import escape
from pathlib import Path

import superspider


def write_site(folder: Path, pages: dict[str, str]) -> None:
    menu = " ".join(f'<a href="/{path}">{path or "Home"}</a>' for path in pages)
    for path, text in pages.items():
        title, *lines = map(escape, text.split("\n"))
        body = "".join(f"<h2>{x[2:]}</h2>" if x[0] == "#" else f"<p>{x}</p>" for x in lines)
        file = folder / f"{path or 'index'}.html"
        file.parent.mkdir(parents=True, exist_ok=True)
        html = f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1>{body}</main>"
        file.write_text(f"<!doctype html><meta charset=utf-8>{html}", encoding="utf-8")


def main() -> int:
    sites = tomllib.loads(Path(__file__).with_name("small_sites.toml").read_text(encoding="utf-8"))
    right = asked = 0
    for site in sites.values():
        with tempfile.TemporaryDirectory() as scratch:
            write_site(folder := Path(scratch, "site"), site["pages"])
            with (
                superspider.crawl(folder, output=Path(scratch, "crawl")) as crawl,
                superspider.GraphBuilder(crawl).build() as graph,
            ):
                for question, path in site["questions"].items():
                    passages = superspider.ContextAssembler(graph).assemble(question).passages
                    first = passages[0].url.split("/", 3)[3] if passages else None
                    asked, right = asked + 1, right + (first == path)
                    if first != path:
                        print(f"Missed: {question} {first!r}")
    print(f"The right page is first for {right} of {asked}.")
    return int(right < 0.8 * asked)


if __name__ == "__main__":
    sys.exit(main())
