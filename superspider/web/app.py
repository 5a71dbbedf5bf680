"""The dashboard's routes, its pages and its errors."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from superspider.model.errors import InputError, SuperSpiderError
from superspider.model.version import VERSION
from superspider.web import actions, changes, crawls, logs, results, saved, site, watches
from superspider.web.access import AccessCheck
from superspider.web.crawl_registry import CrawlRegistry
from superspider.web.form import in_form_words

_STATIC = Path(__file__).with_name("static")
_PAGES = ("/", "/new", "/site", "/watches", "/crawls", "/crawls/{rest:path}")


def make_app(registry: CrawlRegistry, access_check: AccessCheck) -> FastAPI:
    app = FastAPI(
        title="Super Spider",
        version=VERSION,
        openapi_url="/api/openapi.json",
        docs_url=None,  # Those pages load scripts from another host.
        redoc_url=None,
    )
    app.state.registry = registry
    app.middleware("http")(access_check)
    for routes in (crawls, results, actions, changes, logs, saved, site, watches):
        app.include_router(routes.router)
    # Windows' registry may call them plain text, and browsers then refuse the modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    for path in _PAGES:
        app.add_route(path, _page, include_in_schema=False)
    for kind in (SuperSpiderError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, _explain)
    return app


def _page(_: Request) -> Response:
    return FileResponse(_STATIC / "index.html")


def _explain(_: Request, error: Exception) -> Response:
    status, reason = 400 if isinstance(error, InputError) else 500, str(error)
    if isinstance(error, HTTPException):
        status, reason = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]  # Without its value, which may be a password.
        status, reason = 400, f"Bad value for {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    reason = reason.encode(errors="replace").decode()
    return JSONResponse({"error": reason, **in_form_words(reason)}, status)
