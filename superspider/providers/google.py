"""What Google's services share: their login, their replies and their 90 days."""

import json
import os
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from superspider.inputs.config.model import Config
from superspider.inputs.text import read_text
from superspider.model.errors import InputError
from superspider.providers.provider import Access, Work, missing
from superspider.providers.service import Refused

DAYS = 90
_LAG = 3
_SCOPES = [
    f"https://www.googleapis.com/auth/{name}.readonly" for name in ("webmasters", "analytics")
]


def window(work: Work, back: int = 0) -> dict[str, str]:
    """It ends three days before the crawl, since later figures are not final."""
    end = date.fromisoformat(work.file.meta.started_at[:10]) - timedelta(_LAG + back * DAYS)
    return {"startDate": str(end - timedelta(DAYS - 1)), "endDate": str(end)}


def access(config: Config, variable: str, endpoint: str) -> Access:
    endpoint = os.environ.get(variable, endpoint).rstrip("/")
    if token := _token(config):
        return Access(endpoint, token)
    if (path := _account_file(config)) is None:
        return Access(endpoint, lacks="there is no GOOGLE_ACCESS_TOKEN, nor --google-credentials")
    try:
        return Access(endpoint, lacks=missing("google.auth", "google") or (_account(path) and None))
    except InputError as error:
        return Access(endpoint, lacks=str(error).rstrip("."))


def _token(config: Config) -> str:
    return "" if config.google_credentials else os.environ.get("GOOGLE_ACCESS_TOKEN", "").strip()


def _account_file(config: Config) -> Path | None:
    named = config.google_credentials or os.environ.get("GOOGLE_APPLICATION_CREDENTIALS")
    return Path(named) if named else None


def _account(path: Path) -> Any:
    from google.oauth2.service_account import Credentials

    try:
        make: Any = Credentials.from_service_account_info
        return make(json.loads(read_text(path)), scopes=_SCOPES)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not the JSON key of a service account.") from None


def request(method: str, address: str, **options: Any) -> dict[str, Any]:
    import httpx2

    try:
        response = _client().request(method, address, **options)
    except httpx2.TimeoutException:
        raise TimeoutError from None
    except httpx2.TransportError:
        raise ConnectionError from None
    if response.status_code != 200:
        try:
            message = str(response.json()["error"]["message"])
        except (ValueError, LookupError, TypeError):
            message = response.reason_phrase
        raise Refused(response.status_code, message, response.headers)
    reply = response.json()
    if not isinstance(reply, dict):
        raise TypeError
    return reply


class Client:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._lock = Lock()
        self._account: Any = None

    def post(self, path: str, body: object) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._work.access.key or self._signed_in()}"}
        address, seconds = (
            f"{self._work.access.endpoint}/{path}",
            self._work.config.provider_timeout,
        )
        return request("POST", address, json=body, headers=headers, timeout=seconds)

    def _signed_in(self) -> str:
        from google.auth.exceptions import RefreshError, TransportError
        from google.auth.transport.requests import Request

        with self._lock:
            self._account = self._account or _account(_account_file(self._work.config) or Path())
            if not self._account.valid:
                try:
                    self._account.refresh(Request())
                except RefreshError as error:
                    raise Refused(503 if error.retryable else 401, str(error.args[0])) from None
                except TransportError:
                    raise ConnectionError from None
                self._work.service.secrets.append(self._account.token)
            return str(self._account.token)


@cache
def _client() -> Any:
    """One for all calls, which keeps its connections and loads the certificates once."""
    import httpx2

    return httpx2.Client()
