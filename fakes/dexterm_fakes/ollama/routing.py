"""Which handler a request reaches, and Ollama's answers when it reaches none."""

import html
import ipaddress
import posixpath
import re
import socket
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from urllib.parse import quote

from aiohttp import web

from dexterm_fakes.ollama import catalog, embeddings
from dexterm_fakes.ollama.anthropic import Messages
from dexterm_fakes.ollama.errors import Rejected, ServerDied
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.native import NativeChat, NativeGenerate
from dexterm_fakes.ollama.openai import ChatCompletions, Completions
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.responses import Responses
from dexterm_fakes.ollama.wire import Dialect, json_response

Handler = Callable[[Server, Request], Awaitable[web.Response]] | type[Dialect]

# A final * stands for one path segment.
ROUTES: dict[str, tuple[str, Handler]] = {
    "/": ("HEAD, GET", catalog.root),
    "/api/version": ("HEAD, GET", catalog.version),
    "/api/status": ("GET", catalog.status),
    "/api/tags": ("HEAD, GET", catalog.tags),
    "/api/ps": ("GET", catalog.running),
    "/api/show": ("POST", catalog.show),
    "/api/chat": ("POST", NativeChat),
    "/api/generate": ("POST", NativeGenerate),
    "/api/embed": ("POST", embeddings.embed),
    "/api/embeddings": ("POST", embeddings.embed_one),
    "/api/copy": ("POST", catalog.copy),
    "/api/create": ("POST", catalog.create),
    "/api/delete": ("DELETE", catalog.delete),
    "/api/pull": ("POST", catalog.pull),
    "/api/push": ("POST", catalog.push),
    "/api/blobs/*": ("HEAD, POST", catalog.blob),
    "/v1/models": ("GET", catalog.list_for_openai),
    "/v1/models/*": ("GET", catalog.show_for_openai),
    "/v1/chat/completions": ("POST", ChatCompletions),
    "/v1/completions": ("POST", Completions),
    "/v1/embeddings": ("POST", embeddings.embed_for_openai),
    "/v1/responses": ("POST", Responses),
    "/v1/messages": ("POST", Messages),
    "/api/me": ("POST", catalog.not_imitated),
    "/api/signout": ("POST", catalog.not_imitated),
    "/api/user/keys/*": ("DELETE", catalog.not_imitated),
    "/api/experimental/web_search": ("POST", catalog.not_imitated),
    "/api/experimental/web_fetch": ("POST", catalog.not_imitated),
    "/api/experimental/model-recommendations": ("GET", catalog.not_imitated),
    "/v1/images/generations": ("POST", catalog.not_imitated),
    "/v1/images/edits": ("POST", catalog.not_imitated),
    "/v1/audio/transcriptions": ("POST", catalog.not_imitated),
}
_ALLOWED_ORIGIN = re.compile(
    r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::.*)?|(?:app|file|tauri|vscode-webview|vscode-file)://.*"
)
_PLAIN_HEADERS = "Authorization,Content-Type,User-Agent,Accept,X-Requested-With,Openai-Beta"
_SDK_HEADERS = (
    "Arch Async Custom-Poll-Interval Helper-Method Lang Os Package-Version Poll-Helper Retry-Count Runtime"
    " Runtime-Version Timeout"
)
_PREFLIGHT = {
    "Access-Control-Allow-Headers": ",X-Stainless-".join([_PLAIN_HEADERS, *_SDK_HEADERS.split()]),
    "Access-Control-Allow-Methods": "GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS",
    "Access-Control-Max-Age": "43200",
    "Vary": "Origin, Access-Control-Request-Method, Access-Control-Request-Headers",
}


async def route(server: Server, http: web.Request, request: Request) -> web.StreamResponse:
    query = f"?{request.query}" if request.query else ""
    if (clean := _clean(request.path)) != request.path:
        return _redirect(request, quote(clean, safe="/:") + query, 307)
    methods, handler = _look_up(request.path)
    if handler is None and request.method in _look_up(bare := request.path.removesuffix("/"))[0].split(", "):
        return _redirect(request, quote(bare, safe="/:") + query, 301 if request.method == "GET" else 307)
    allow = {"Allow": methods} if handler and request.method not in methods.split(", ") else {}
    if (origin := _foreign_origin(http)) and not _ALLOWED_ORIGIN.fullmatch(origin):
        return web.Response(status=403, headers=allow)
    if origin and request.method == "OPTIONS":
        return web.Response(status=204, headers=allow | _PREFLIGHT)
    if not _is_local(http.host):
        return web.Response(status=403, headers=allow)
    if handler is None:
        return web.Response(status=404, body=b"404 page not found", content_type="text/plain")
    if allow:
        return web.Response(
            status=405, body=b"405 method not allowed", content_type="text/plain", headers=allow
        )
    try:
        if isinstance(handler, type):
            dialect: Dialect = handler(server)
            return await dialect.serve(http, request)
        return await handler(server, request)
    except Rejected as error:
        return json_response({"error": error.text}, error.status)
    except ServerDied:
        if http.transport:
            http.transport.abort()
        return web.Response(status=500)


async def dress(http: web.Request, response: web.StreamResponse) -> None:
    """Take out the headers that would give aiohttp away, and add those for browsers."""
    response.headers.pop("Server", None)
    if response.headers.get("Content-Type") == "application/octet-stream":
        del response.headers["Content-Type"]
    if _ALLOWED_ORIGIN.fullmatch(origin := _foreign_origin(http)):
        response.headers["Access-Control-Allow-Origin"] = origin
        response.headers.setdefault("Vary", "Origin")


def _look_up(path: str) -> tuple[str, Handler | None]:
    folder, _, last = path.rpartition("/")
    return ROUTES.get(path) or ROUTES.get(f"{folder}/*" if last else "") or ("", None)


def _clean(path: str) -> str:
    """Without doubled slashes and dots, but with any final slash."""
    clean = posixpath.normpath("/" + path.lstrip("/"))
    return f"{clean}/" if path.endswith("/") and clean != "/" else clean


def _redirect(request: Request, location: str, status: int) -> web.Response:
    if request.method == "HEAD":
        return web.Response(status=307, headers={"Location": location}, text="", content_type="text/html")
    if request.method != "GET":
        return web.Response(status=307, headers={"Location": location})
    link = f'<a href="{html.escape(location)}">{HTTPStatus(status).phrase}</a>.\n\n'
    return web.Response(status=status, text=link, content_type="text/html", headers={"Location": location})


def _foreign_origin(http: web.Request) -> str:
    origin = http.headers.get("Origin", "")
    return "" if origin.partition("://")[2] == http.host else origin


def _is_local(host: str) -> bool:
    name = re.sub(r":\d*$", "", host).strip("[]").lower()
    try:
        return ipaddress.ip_address(name).is_private
    except ValueError:
        own = ("", "localhost", socket.gethostname().lower())
        return name in own or name.endswith((".localhost", ".local", ".internal"))
