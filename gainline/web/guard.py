"""Checks every request's Host, Origin and token before any route sees it."""

from urllib.parse import urlsplit

from starlette.datastructures import URL
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gainline.web.access import Access, Role

_OPEN_TO_ALL = frozenset({"/healthz"})
_COOKIE_LASTS_S = 180 * 24 * 3600
_POLICY_VIOLATION = 1008
_NO_TOKEN = "This gateway needs a token. Scan the QR code on the operator's page."
# The chart library styles its own drawings.
_CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_HEADERS = [
    (b"content-security-policy", _CONTENT_POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache, private"),
]


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        request = HTTPConnection(scope)
        role = scope["role"] = self._access.role(_tokens_offered(request))
        refusal = self._refusal(request, role)
        if scope["type"] == "http":
            answer = refusal or self._pairing(request) or self._app
            await answer(scope, receive, send_with_headers)
        elif refusal:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        else:
            await self._app(scope, receive, send)

    def _refusal(self, request: HTTPConnection, role: Role) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._access.answers_to(_host_name(host)):
            return PlainTextResponse("This is not a name of this gateway: see --public-url.", 421)
        own = (f"http://{host}", f"https://{host}", self._access.public_url)
        origin = request.headers.get("origin")
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if (origin is not None and origin.lower() not in own) or (
            from_elsewhere and not _is_a_visit(request)
        ):
            return PlainTextResponse("Other sites' pages may not use this gateway.", 403)
        if role is Role.NOBODY and request.scope["path"] not in _OPEN_TO_ALL:
            return PlainTextResponse(_NO_TOKEN, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _pairing(self, request: HTTPConnection) -> Response | None:
        """A page opened with a token keeps it in a cookie, and drops it from the address bar."""
        token = request.query_params.get("token")
        if not (token and self._access.tokens and request.scope["path"] in PAGES):
            return None
        if (role := self._access.role([token])) is Role.NOBODY:
            return PlainTextResponse(_NO_TOKEN, 401)
        address = URL(path=request.scope["path"], query=request.url.query)
        response = RedirectResponse(address.remove_query_params("token"), 303)
        secure = request.url.scheme == "https" or (self._access.public_url or "")[:6] == "https:"
        response.set_cookie(_cookie(role), token, _COOKIE_LASTS_S, secure=secure, httponly=True)
        return response


PAGES = {
    "/": "dashboard.html",
    "/tablet": "tablet.html",
    "/operator": "operator.html",
    "/overlay": "overlay.html",
}


def _cookie(role: Role) -> str:
    # One for each role, so that opening a viewer's link does not sign the operator out.
    return f"gainline_{role.name.lower()}"


def _tokens_offered(request: HTTPConnection) -> list[str]:
    offered = [
        request.headers.get("authorization", "").partition(" ")[2],
        request.query_params.get("token"),
        *(request.cookies.get(_cookie(role)) for role in (Role.VIEWER, Role.OPERATOR)),
    ]
    return [token for token in offered if token]


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_a_visit(request: HTTPConnection) -> bool:
    """A link followed in a window of its own, whose content the linking site cannot read."""
    is_document = request.headers.get("sec-fetch-dest") == "document"
    return is_document and request.scope.get("method") == "GET"
