from tests.rules.sites import annotations, content, hosts, intent, markup, platforms
from tests.rules.sites.site import Site

SITES = {
    name.lower(): site
    for module in (annotations, content, hosts, intent, markup, platforms)
    for name, site in vars(module).items()
    if isinstance(site, Site)
}
