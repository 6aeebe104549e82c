"""The ASGI application: the routes, the pages, and how errors read."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gainline.web import health_routes, operator_routes, viewer_routes
from gainline.web.access import Access
from gainline.web.exchange import as_json, require_operator
from gainline.web.gateway import Gateway
from gainline.web.guard import PAGES, Guard
from models.errors import UserError
from streams.bus import StoreError

PAGES_FOLDER = Path(__file__).parent / "pages"


def application(gateway: Gateway, access: Access) -> ASGIApp:
    app = Starlette(
        routes=[
            *viewer_routes.ROUTES,
            *operator_routes.ROUTES,
            *health_routes.ROUTES,
            *(Route(path, _page) for path in PAGES),
            Mount("/pages", StaticFiles(directory=PAGES_FOLDER)),
        ],
        exception_handlers=dict.fromkeys((HTTPException, UserError, StoreError), _error),
    )
    app.state.gateway, app.state.access = gateway, access
    return Guard(app, access)


async def _page(request: Request) -> Response:
    if request.scope["path"] == "/operator":
        require_operator(request)
    return FileResponse(PAGES_FOLDER / PAGES[request.scope["path"]])


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return as_json({"error": error.detail}, error.status_code)
    if isinstance(error, StoreError):
        # Its own text may name a server, which is no viewer's business.
        return as_json({"error": "the store does not answer"}, 503)
    return as_json({"error": str(error)}, 409)
