"""TLS as Chromium speaks it, and what a certificate says."""

import ssl
from functools import lru_cache

import certifi

# Python leaves out RSA key exchange and the SHA-1 MACs, which some TLS 1.2 servers depend on.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:DHE+AESGCM:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!aNULL:!AESCCM"
_LEGACY_SERVER_CONNECT = 0x4
"""For a server without secure renegotiation. Python has a name for it only from 3.12."""
_ISSUER_UNKNOWN = (20, 21)


def tls_context(*, verifies: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers(_CIPHERS)
    context.options |= _LEGACY_SERVER_CONNECT
    if verifies:
        # Not create_default_context: from 3.13 it refuses private authorities that browsers accept.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_default_certs()
        context.load_verify_locations(certifi.where())  # Python on macOS sees no system store.
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def why_refused(error: Exception) -> str:
    if getattr(error, "verify_code", None) in _ISSUER_UNKNOWN:
        return (
            "The TLS certificate was refused: the server does not send its intermediate"
            " certificate, or its authority is a private one. Have the server send the full chain,"
            " or name the missing certificate in SSL_CERT_FILE, or add --insecure"
        )
    fault = getattr(error, "verify_message", "invalid")
    return f"The TLS certificate was refused: {fault.rstrip('.')}"


@lru_cache(maxsize=256)
def certificate_facts(der: bytes) -> dict[str, str]:
    from cryptography import x509

    try:
        certificate = x509.load_der_x509_certificate(der)
        return {
            "certificate_issuer": certificate.issuer.rfc4514_string(),
            "certificate_starts": certificate.not_valid_before_utc.isoformat(),
            "certificate_expires": certificate.not_valid_after_utc.isoformat(),
        }
    except (ValueError, TypeError, x509.InvalidVersion):  # OpenSSL accepts more than this does.
        return {}
