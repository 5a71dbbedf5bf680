"""The user's own Scrapy components and settings, beside ours."""

from collections.abc import Iterator
from difflib import get_close_matches

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from scrapy.utils.misc import load_object

from superspider.model.errors import InputError
from superspider.model.own_code import SCRAPY_SETTINGS

_LISTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
_OURS = ("SCHEDULER", "DOWNLOAD_HANDLERS", "DOWNLOAD_HANDLERS_BASE", *(f"{n}_BASE" for n in _LISTS))
REPLACED = {
    "USER_AGENT": "--user-agent",
    "DEFAULT_REQUEST_HEADERS": "--header",
    "ROBOTSTXT_OBEY": "--ignore-robots",
    "DOWNLOAD_TIMEOUT": "--timeout",
    "DOWNLOAD_MAXSIZE": "--max-page-bytes",
    "DOWNLOAD_VERIFY_CERTIFICATES": "--insecure",
    "DEPTH_LIMIT": "--max-depth",
    "URLLENGTH_LIMIT": "--max-url-length",
    "REDIRECT_MAX_TIMES": "--max-redirects",
    "AUTOTHROTTLE_ENABLED": "--rate",
    "HTTPCACHE_ENABLED": "--incremental",
    "JOBDIR": "superspider resume",
    **dict.fromkeys(("COOKIES_ENABLED", "REDIRECT_ENABLED", "RETRY_ENABLED", "RETRY_TIMES"), ""),
}
"""Settings of the components of Scrapy's that ours replace, each with what to use instead."""
_CACHE = "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware"


def own_components(settings: BaseSettings) -> list[object]:
    return [path for name in _LISTS for path in settings.getdict(name)]


def project_settings() -> Settings:
    """With those that were given to `--set`. Raises InputError if the crawl could not use them."""
    settings = Settings()
    settings.setmodule("superspider.settings", priority="project")
    for name, value in SCRAPY_SETTINGS.items():
        if name not in settings and (nearest := get_close_matches(name.upper(), _LISTS, 1, 0.85)):
            raise InputError(f"Scrapy has no setting {name}. The nearest is {nearest[0]}.")
        try:
            settings.set(name, value, priority="cmdline")
        except (ValueError, TypeError, AttributeError):
            example = f"""'{name}={{"module.Class": 500}}'"""
            raise InputError(f"Bad value for --set {name}: write JSON, as in {example}.") from None
    check_components(settings)
    for remark in without_effect(settings):
        raise InputError(remark)
    return settings


def check_components(settings: BaseSettings) -> None:
    """Without one of ours, or ahead of ours, a crawl would lose its guards or its rows."""
    for name in _OURS:
        if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["spider"]:
            raise InputError(f"Scrapy's {name} cannot be set: the crawl depends on ours.")
    for name in _LISTS:
        for path, place in settings.getdict(name).items():
            if path in settings.getdict(f"{name}_BASE") and path.startswith("superspider."):
                raise InputError(f"{path} cannot be moved or switched off.")
            if place is not None and not (isinstance(place, int | float) and place >= 0):
                raise InputError(f"{path} needs a number of 0 or more in {name}.")
            try:
                load_object(path)
            except Exception as error:  # noqa: BLE001
                raise InputError(f"Cannot load {path}: {str(error).rstrip('.')}.") from None


def without_effect(settings: BaseSettings) -> Iterator[str]:
    has_cache = _CACHE in settings.getdict("DOWNLOADER_MIDDLEWARES")
    for name, instead in REPLACED.items():
        if settings.getpriority(name) and not (has_cache and name == "HTTPCACHE_ENABLED"):
            yield f"Scrapy's {name} has no effect here.{f' Use {instead}.' * bool(instead)}"
