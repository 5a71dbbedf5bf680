"""Import generated server logs of two sizes, and time GoAccess on the larger.

usage: python -m benchmarks.logs
"""

import random
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import superspider
from benchmarks import shop
from benchmarks.run import measure
from benchmarks.server import serving
from superspider.model.robots.bots import USER_AGENTS

SIZES = (1_000_000, 10_000_000)
DAYS = 30
_AGENTS = {
    USER_AGENTS["chrome"]: 55,
    USER_AGENTS["iphone"]: 30,
    USER_AGENTS["googlebot-smartphone"]: 7,
    USER_AGENTS["bingbot"]: 3,
    "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)": 2,
    "Mozilla/5.0 (compatible; ClaudeBot/1.0; +claudebot@anthropic.com)": 1,
    "Mozilla/5.0 (compatible; OtherBot/3.0)": 2,
}


def write_log(path: Path, lines: int) -> None:
    """Thirty days of the shop. One hit in twenty is for one of 20,000 URLs with a query."""
    rng, start = random.Random(1), datetime(2026, 11, 1, tzinfo=UTC)
    paths = [shop.path(number) for number in range(shop.PAGES)]
    clients = [f"198.{rng.randrange(18, 20)}.{n >> 8 & 255}.{n & 255}" for n in range(50_000)]
    agents = rng.choices(list(_AGENTS), list(_AGENTS.values()), k=9973)
    with path.open("w") as file:
        for number in range(lines):
            if not number % 10:
                moment = start + timedelta(days=DAYS * number / lines)
                time = f"{moment:%d/%b/%Y:%H:%M:%S} +0000"
            draw = rng.getrandbits(40)
            target = paths[draw % len(paths)] if draw % 20 else f"/search?q={draw % 400_000}"
            status = 200 if draw % 31 else 404
            file.write(
                f'{clients[draw % 49_999]} - - [{time}] "GET {target} HTTP/1.1" {status} 50000'
                f' "https://www.example.com/" "{agents[number % len(agents)]}"\n'
            )


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder, log, times = Path(scratch, "crawl"), Path(scratch, "access.log"), []
        with serving() as origin:
            superspider.crawl(origin, output=folder, no_external=True).close()
        for lines in SIZES:
            write_log(log, lines)
            copy = shutil.copytree(folder, Path(scratch, str(lines)))
            words = ["logs", log, "--load-crawl", copy, "--quiet"]
            seconds, peak = measure([sys.executable, "-m", "superspider", *words])
            times.append(seconds)
            print(f"{lines:>10,} lines: {seconds:5.1f} s, {peak:3.0f} MB", flush=True)
        words = [log, "--log-format=COMBINED", "--no-progress", "-o", Path(scratch, "out.json")]
        theirs, their_peak = measure(["goaccess", *words])
    print(
        f"GoAccess: {theirs:.1f} s, {their_peak:.0f} MB, or {theirs / times[1]:.1f} times as long"
    )
    return int(5 * times[1] > theirs or peak >= 500 or times[1] > 12 * times[0])


if __name__ == "__main__":
    sys.exit(main())
