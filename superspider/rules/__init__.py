"""Facts to findings. Importing the package registers every tab with its rules, in their order."""

from importlib import import_module

for _module in """
    internal external response_codes titles descriptions keywords h1 h2 images canonicals hreflang
    directives robots_txt security sitemaps content url validation javascript structured_data social
    accessibility pagespeed search_console mobile pagination links amp analytics logs custom
    baseline redirect_map rendering layout traffic inferred intent
""".split():
    import_module(f"{__name__}.{_module}")
