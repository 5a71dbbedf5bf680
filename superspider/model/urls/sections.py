"""The parts of a site, by its paths."""

import re
from urllib.parse import unquote

from superspider.model.urls.address import path_of, target_of

_HOUSEKEEPING = re.compile(
    r"(?:^|/)[*_.]*(?:"
    r"(?:wp-)?admin(?:istrator)?|(?:wp-)?log-?(?:in|out)|sign-?(?:in|up|out)|register|auth|password"
    r"|(?:my-?)?accounts?|carts?|basket|checkouts?|orders?|search(?:results?)?"
    r"|assets?|static|css|js|scripts?|styles?|fonts?|images?|img|(?<=_)n[eu]xt|cgi-bin|cdn-cgi"
    r"|wp-(?:includes|content|json)|xmlrpc"
    r")(?:\.\w+)?(?:[/*?$]|$)"
    r"|[?&*](?:s|q|search|query|add-to-cart)="
    r"|\.(?:css|js|map|png|jpe?g|gif|svg|webp|ico|woff2?|ttf)[*$]?$",
    re.IGNORECASE,
)
_NOT_FOR_SEARCH = re.compile(
    r"/(?:"
    r"(?:\w+-)?(?:privacy|terms|legal|imprint|impressum|datenschutz|agb|cookies?|disclaimer|cgv"
    r"|mentions-legales|aviso-legal)(?:-\w+){0,3}|sitemap|thanks?(?:-you)?|unsubscribe|print|feed|rss"
    r"|wish-?list|compare|profile|dashboard|suche|recherche|buscar|warenkorb|panier|carrito|konto"
    r"|anmelden|connexion|tags?|authors?|archives?|attachment|page/\d+|genindex[\w-]*"
    r")(?:\.\w+)?(?:[/?]|$)"
    r"|/\d{4}(?:/\d\d){0,2}/?$"  # An archive by date.
    r"|[/=][^/=:?]+:[^/]",  # A wiki's namespace, such as Special:Search.
    re.IGNORECASE,
)
_ASSET = re.compile(
    r"\.(?:css|m?js|map|json|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf|eot|mp[34]|webm)$"
    r"|^/(?:_next|_nuxt|_astro|_vercel|cdn-cgi)/",
    re.IGNORECASE,
)
_FILE = re.compile(r"\.(?!(?:[sx]?html?|php|aspx?|jsp|cfm)$)[a-z][a-z\d]{1,4}$", re.IGNORECASE)


def is_housekeeping(path: str) -> bool:
    """Whether a path, or a pattern of robots.txt, is for admin, login, cart, search or assets."""
    return _HOUSEKEEPING.search(path) is not None


def is_asset(path: str) -> bool:
    """A file that pages load. Build tools name it, and nobody types or shares its address."""
    return _ASSET.search(path) is not None


def looks_like_a_file(address: str) -> bool:
    return _FILE.search(path_of(address)) is not None


def section_of(address: str) -> str:
    """Its top folder. A page at the top is a section by itself."""
    return "/" + unquote(path_of(address).split("/")[1])


def is_kept_out_on_purpose(address: str) -> bool:
    """Whether it is of a kind that sites rightly keep out of search: login, legal, archive."""
    target = unquote(target_of(address))
    return is_housekeeping(target) or _NOT_FOR_SEARCH.search(target) is not None
