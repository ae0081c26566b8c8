"""What a request must pass before it reaches the archive."""

import hashlib
import hmac
import ipaddress
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is up to whoever owns the name."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guards:
    """With no token, only this machine's own browser and programs get through."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token
        # Browsers share cookies between ports, so two servers on one host need two names.
        self._cookie = "unbraid-" + hashlib.sha256((token or "").encode()).hexdigest()[:4]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(Request(scope))
        return await (answer or self._app)(scope, receive, send_with_headers)

    def _own_answer(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        # A web page can point a name of its own at this machine, but it would not have the token.
        if self._token is None and not is_loopback(_without_port(host)):
            return _refusal(HTTPStatus.FORBIDDEN, "Open this server as localhost, or start it with a token.")
        if _is_from_another_site(request, host):
            return _refusal(HTTPStatus.FORBIDDEN, "Only this server's own page may call it from a browser.")
        if self._token is not None:
            if request.scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
                welcome = RedirectResponse("./", HTTPStatus.SEE_OTHER)
                welcome.set_cookie(
                    self._cookie, self._token, httponly=True, secure=request.scope["scheme"] == "https"
                )
                return welcome
            scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
            if not self._is_token(
                credentials if scheme.lower() == "bearer" else request.cookies.get(self._cookie, "")
            ):
                detail = "Open the address that `unbraid serve` printed, or send Authorization: Bearer TOKEN."
                return JSONResponse(
                    {"detail": detail}, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"}
                )
        return None

    def _is_token(self, offered: str) -> bool:
        return self._token is not None and hmac.compare_digest(offered.encode(), self._token.encode())


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")


def _is_from_another_site(request: Request, host: str) -> bool:
    if (origin := request.headers.get("origin")) is not None:
        return origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}")
    # A request for an image or a script has no Origin. A link from elsewhere may lead to the page itself.
    is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return is_foreign and request.scope["path"] != "/"


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
