"""Keep other web pages, and anyone without the token, away from the dashboard."""

from collections.abc import Awaitable, Callable
from hmac import compare_digest

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse

from superspider.inputs.config.model import MB
from superspider.model.urls.hosts import ip_of, name_of

MAX_BODY = 300 * MB
"""Room for the largest URL list, in base64."""
_A_YEAR = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_this_machine(name: str) -> bool:
    ip = ip_of(name)
    return ip.is_loopback if ip else name.lower() == "localhost"


class AccessCheck:
    def __init__(self, token: str, port: int, *, is_on_loopback: bool) -> None:
        """On a network any Host will do, since a page that rebinds its name gains no cookie."""
        self._is_on_loopback = is_on_loopback
        self._token = token
        self._cookie = f"superspider_{port}"

    async def __call__(
        self, request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or self._token_check(request) or await proceed(request)
        response.headers.update(_HEADERS)
        is_data = request.scope["path"].startswith("/api/")
        response.headers["Cache-Control"] = "no-store" if is_data else "no-cache"
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host, own = headers.get("host", ""), ("same-origin", "none")
        if self._is_on_loopback and not is_this_machine(name_of(host)):
            return _refuse(403, "The dashboard answers only to 127.0.0.1 and localhost.")
        is_foreign = headers.get("origin", f"http://{host}").partition("://")[2] != host
        # A link from elsewhere may open a page, which holds no data.
        is_data = request.scope["path"].startswith("/api/")
        if is_foreign or (is_data and headers.get("sec-fetch-site", "none") not in own):
            return _refuse(403, "Other web pages may not use the dashboard.")
        if "transfer-encoding" in headers:
            return _refuse(411, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return _refuse(413, f"The request is over the limit of {MAX_BODY // MB} MB.")
        return None

    def _token_check(self, request: Request) -> Response | None:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(request.query_params.get("token", "")) and request.method == "GET":
            # The token leaves the address, and so the history and any copied link.
            plain = request.url.remove_query_params("token")
            response = RedirectResponse(str(plain), 303)
            lasts = _A_YEAR if self._is_on_loopback else None
            response.set_cookie(self._cookie, self._token, lasts, httponly=True, samesite="lax")
            return response
        if self._is_token(bearer) or self._is_token(request.cookies.get(self._cookie, "")):
            return None
        advice = "Open the address with the token that `superspider serve` printed."
        is_data = request.scope["path"].startswith("/api/")
        return _refuse(401, advice) if is_data else PlainTextResponse(advice, 401)

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(), self._token.encode())


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)
