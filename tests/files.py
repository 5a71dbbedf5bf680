"""Small real files of the kinds that sites serve."""

import io
import struct
import zlib

from pypdf import PdfWriter


def png(width=1200, height=630, kilobytes=0):
    header = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    return (b"\x89PNG\r\n\x1a\n" + chunk).ljust(kilobytes * 1024, b"\0")


def pdf(title=None):
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.add_metadata({"/Title": title} if title else {})
    writer.write(file := io.BytesIO())
    return file.getvalue()
