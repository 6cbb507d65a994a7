"""The routes under /_fake/, by which a test in any language scripts the fake and reads its log."""

import re
from dataclasses import asdict
from math import inf
from typing import TYPE_CHECKING, Any

from aiohttp import web

from dexterm_fakes.ollama.replies import Request

if TYPE_CHECKING:
    from dexterm_fakes.ollama.fake import FakeOllama

PREFIX = "/_fake/"
ROUTES = ("POST /_fake/script", "GET /_fake/requests", "GET /_fake/verify", "POST /_fake/reset")
_LOOPBACK = re.compile(r"(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", re.I)


async def serve(fake: "FakeOllama", http: web.Request) -> web.Response:
    # The log holds prompts and credentials, which a web page must not be able to read.
    if not all(_LOOPBACK.fullmatch(each) for each in (http.host, http.headers.get("Origin", http.host))):
        return _error(403, f"{PREFIX} answers only to localhost, and to pages served from it")
    match f"{http.method} {http.path}":
        case "POST /_fake/script":
            return _script(fake, await http.read())
        case "GET /_fake/requests":
            return web.json_response({"requests": [_logged(each) for each in fake.requests]})
        case "GET /_fake/verify":
            problems = fake.problems()
            return web.json_response({"problems": problems}, status=409 if problems else 200)
        case "POST /_fake/reset":
            fake.clear()
            fake.requests.clear()
            return web.json_response({})
    return _error(404, f"there is no such route; choose from {', '.join(ROUTES)}")


def _script(fake: "FakeOllama", body: bytes) -> web.Response:
    from dexterm_fakes.ollama.files import BadFile, parse_script

    try:
        fake.take_script(parse_script(body, "the script"))
    except BadFile as error:
        return _error(400, str(error))
    return web.json_response({})


def _error(status: int, text: str) -> web.Response:
    return web.json_response({"error": f"fake ollama: {text}"}, status=status)


def _logged(request: Request) -> dict[str, Any]:
    plain = ("method", "path", "query", "json", "text", "prompt", "status", "error")
    observed = ("cached_tokens", "loaded_model", "cancelled", "left_machine")
    fault = request.fault and {name: each for name, each in asdict(request.fault).items() if each != inf}
    return {name: getattr(request, name) for name in (*plain, *observed)} | {
        "headers": {name.lower(): value for name, value in request.headers.items()},
        "body": request.body.decode(errors="replace"),
        "answer": asdict(request.answer),
        "fault": fault,
    }
