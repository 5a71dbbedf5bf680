"""On a crawler's PYTHONPATH, this is its resolver: it knows no name, and asks nobody."""

import socket

_real = socket.getaddrinfo


def _getaddrinfo(host, *rest, **options):
    if host != "127.0.0.1":
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _real(host, *rest, **options)


socket.getaddrinfo = _getaddrinfo
