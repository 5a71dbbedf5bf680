"""What the bytes of an image or a PDF say about themselves."""

import io
import logging
import re
import struct

from superspider.model.facts.files import ImageFile, Pdf

_SIGNATURES = re.compile(
    rb"(?P<image_png>\x89PNG\r\n\x1a\n)|(?P<image_jpeg>\xff\xd8\xff)|(?P<image_gif>GIF8[79]a)"
    rb"|(?P<image_webp>RIFF....WEBP)|(?P<image_avif>....ftypavi[fs])|(?P<image_heic>....ftyphei[cx])"
    rb"|(?P<image_tiff>II\*\x00|MM\x00\*)|(?P<application_pdf>%PDF-)"
    rb"|(?P<text_html>(?:\xef\xbb\xbf)?\s{0,200}(?i:<!doctype html|<html[\s>]))",
    re.DOTALL,
)


def signature_of(body: bytes) -> str | None:
    found = _SIGNATURES.match(body)
    return found.lastgroup.replace("_", "/") if found and found.lastgroup else None


def image_file(body: bytes, content_type: str | None) -> ImageFile:
    import imagesize

    signature = signature_of(body) or ""
    is_raster = signature.startswith("image/")
    try:
        width, height = imagesize.get(io.BytesIO(body)) if is_raster else (0, 0)
    except (ValueError, struct.error):  # The size lies past the bytes that were read.
        width = height = 0
    declared = (content_type or "").partition(";")[0].strip().lower()
    name = (signature if is_raster else declared).partition("/")[2].removesuffix("+xml")
    known = width > 0 and height > 0
    return ImageFile(
        {"jpg": "jpeg"}.get(name, name) or None, width if known else None, height if known else None
    )


def pdf_file(body: bytes) -> Pdf:
    """Raises for a damaged or locked file, which the parser's runner turns into a gap."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(body))
    info = reader.metadata

    def text(key: str) -> str | None:
        value = info[key] if info and key in info else None
        return (
            " ".join(value.encode(errors="replace").decode().split()) or None
            if isinstance(value, str)
            else None
        )

    title = text("/Title")
    if not title and (xmp := reader.xmp_metadata):
        title = next(filter(None, (xmp.dc_title or {}).values()), None)
    return Pdf(title, text("/Author"), text("/Subject"), text("/CreationDate"), len(reader.pages))
