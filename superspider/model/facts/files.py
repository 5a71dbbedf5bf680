"""Facts about a response's headers, and about files that are not pages."""

from superspider.model.facts.registry import column, fact


@fact(version=1, group="Security")
class Protections:
    hsts_max_age: int | None = column("HSTS Max Age", "In seconds.")
    has_csp: bool = column("Content Security Policy", "An enforcing one, in a header or a tag.")
    nosniff: bool = column("Nosniff", "X-Content-Type-Options is nosniff.")
    frame_protection: str | None = column("Frame Protection", "X-Frame-Options or frame-ancestors.")
    referrer_policy: str | None = column("Referrer Policy", "The one in force.")
    server: str | None = column("Server", "The header.")
    x_powered_by: str | None = column("X-Powered-By", "The header.")
    cookies_set: tuple[str, ...] = column("Cookies Set", "Their names.")
    cache_control: str | None = column("Cache-Control", "The header.", group="Response")
    cache_seconds: int | None = column(
        "Cache Lifetime (s)", "From max-age, else from Expires.", group="Response"
    )
    last_modified: str | None = column("Last-Modified", "The header.", group="Response")
    etag: str | None = column("ETag", "The header.", group="Response")
    vary: str | None = column("Vary", "The header.", group="Response")
    content_language: str | None = column("Content-Language", "The header.", group="Response")


@fact(version=1, group="Images")
class ImageFile:
    image_format: str | None = column("Image Format", "Of an image file, by its first bytes.")
    image_width: int | None = column("Image Width", "In pixels, if its first 64 KB say.")
    image_height: int | None = column("Image Height", "In pixels, if its first 64 KB say.")


@fact(version=1, group="Content")
class Pdf:
    pdf_title: str | None = column("PDF Title", "From its metadata.")
    pdf_author: str | None = column("PDF Author", "From its metadata.")
    pdf_subject: str | None = column("PDF Subject", "From its metadata.")
    pdf_created: str | None = column("PDF Created", "As its metadata writes it.")
    pdf_pages: int = column("PDF Pages", "How many.")


@fact(version=1, group="Content")
class Stylesheet:
    css_file_count: int = column("Files Named in CSS", "A stylesheet's imports, fonts and images.")
