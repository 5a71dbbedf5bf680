"""The `enrich`, `doctor` and `jev` commands."""

import sys
from collections.abc import Iterator

from superspider.cli import Parser
from superspider.cli.display import show_lines, show_summary, waiting
from superspider.cli.options import add_load_crawl, add_settings
from superspider.inputs.config.browser_files import axe_source, find_chromium
from superspider.inputs.config.load import merge, validate
from superspider.inputs.config.model import FROM_THE_ENVIRONMENT, Config
from superspider.model.errors import Exit, SuperSpiderError
from superspider.model.facts.providers import State
from superspider.model.version import VERSION
from superspider.providers import jev, models
from superspider.providers.provider import missing
from superspider.providers.runner import PROVIDERS, why_barred
from superspider.providers.service import Call, Gap, Service
from superspider.workflows.enrich import ENRICH_SETTINGS, PROVIDER_SETTINGS, enrich


def run(command: str, parser: Parser, arguments: list[str]) -> int:
    return {"enrich": _enrich, "doctor": _doctor, "jev": _jev}[command](parser, arguments)


def _enrich(parser: Parser, arguments: list[str]) -> int:
    add_load_crawl(parser, "Default: the newest.")
    add_settings(parser, ENRICH_SETTINGS)
    given = vars(parser.read(arguments))
    with waiting("Starting") as announce:
        summary = enrich(given.pop("load_crawl"), announce=announce, **given)
    if not given.get("quiet"):
        show_summary(summary)
    return Exit.FINISHED


def _doctor(parser: Parser, arguments: list[str]) -> int:
    add_settings(parser)
    config = validate(merge(vars(parser.read(arguments))))
    lines = [(f"Super Spider {VERSION}, on Python {sys.version.split()[0]}", "heading")]
    unmet = False
    for label, is_on, lacks in _modules(config):
        unmet |= bool(is_on and lacks)
        state = "will be skipped" if is_on and lacks else "on" if is_on else "off"
        role = "warning" if is_on and lacks else "plain"
        lines.append((f"  {label:<22}{state:<17}{lacks or 'ready'}", role))
    show_lines([*lines, ("No service was contacted, so no key was tried.", "plain")])
    return Exit.FAILED if unmet else Exit.FINISHED


def _modules(config: Config) -> Iterator[tuple[str, object, str | None]]:
    no_browser = (
        None if find_chromium(config) else "Chromium is not on the PATH; Playwright's own is tried"
    )
    yield "Rendering", config.renders, missing("scrapy_playwright", "render") or no_browser
    yield "axe-core", config.accessibility, None if axe_source() else "only the HTML is checked"
    usual = {"page_speed": FROM_THE_ENVIRONMENT, "embeddings": "local"}
    as_if_on = config.model_copy(update={n: v for n, v in usual.items() if not getattr(config, n)})
    for provider in PROVIDERS:
        if provider.name == "llm" and not config.llm:
            for vendor in models.VENDORS:
                yield f"--llm {vendor}", False, models.access(vendor).lacks
            continue
        gap = why_barred(provider, as_if_on)
        yield provider.label, provider.is_on(config), gap.reason if gap else None


def _jev(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--questions", action="store_true", help="Print them, with the thresholds.")
    parser.add_argument("--check", action="store_true", help="Try the key, and list its models.")
    add_settings(parser, [name for name in PROVIDER_SETTINGS if name.startswith("jev_q")])
    given = vars(parser.read(arguments))
    prints, checks = given.pop("questions"), given.pop("check")
    config = validate(merge(given))
    if prints == checks:
        parser.error("give --questions or --check")
    if prints:
        jev.read_questions(config)
        print(jev.questions_text(config), end="")
        return Exit.FINISHED
    access = jev.access(config)

    def list_models() -> list[str]:
        with jev.client(access, config) as client:
            return [f"  {m.name}  {m.description}" for m in client.models.list().models]

    barred = Gap(State.NO_KEY, access.lacks) if access.lacks else None
    try:
        found = Service("jev", None, secrets=[access.key], barred=barred).ask(
            Call(None, list_models)
        )
    except Gap as gap:
        raise SuperSpiderError(f"Jev cannot be used: {gap.reason}.") from None
    show_lines([("The key works. It reaches:", "heading"), *((line, "plain") for line in found)])
    return Exit.FINISHED
