"""How Ollama's clients find a server, and how a test points them at its fake."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakSet

if TYPE_CHECKING:
    import pytest

_OLLAMA_PORT = 11434
_LOCAL = [f"http://{host}:{_OLLAMA_PORT}" for host in ("127.0.0.1", "localhost", "0.0.0.0", "[::1]")]
# A client that an app makes once and keeps must move on to each later test's fake.
_followers: WeakSet[object] = WeakSet()


def ollama_url(host: str | None) -> str:
    """OLLAMA_HOST as Ollama's own clients read it: the scheme, the host and the port may each be left out."""
    host = (host or "").strip()
    if "://" in host:
        return host
    parts = urlsplit(f"//{host}")
    name = parts.hostname or "127.0.0.1"
    name = f"[{name}]" if ":" in name else name
    return f"http://{name}:{parts.port or _OLLAMA_PORT}{parts.path}"


def _variables(url: str) -> dict[str, str]:
    """As the ollama package and langchain, litellm, and pydantic-ai read them."""
    return {"OLLAMA_HOST": url, "OLLAMA_API_BASE": url, "OLLAMA_BASE_URL": f"{url}/v1"}


def point_clients_at(url: str, patch: pytest.MonkeyPatch) -> None:
    if package := sys.modules.get("ollama"):
        _redirect_package(package, url, patch)
    for name, value in _variables(url).items():
        patch.setenv(name, value)


def _redirect_package(package: Any, url: str, patch: pytest.MonkeyPatch) -> None:
    """The ollama package's clients keep the address that they were made with, which is often at import."""
    # `ollama.chat` and its fellows share a client.
    if hasattr(shared := getattr(getattr(package, "_client", None), "_client", None), "base_url"):
        patch.setattr(shared, "base_url", url)
    base = getattr(sys.modules.get("ollama._client"), "BaseClient", None)
    if not isinstance(base, type):
        return
    addresses = {url, ollama_url(os.environ.get("OLLAMA_HOST")).rstrip("/"), *_LOCAL}

    def get(client: object) -> Any:
        http = vars(client)["_client"]
        address = str(http.base_url).rstrip("/")
        if client in _followers or address in addresses:
            _followers.add(client)
            if address != url:
                patch.setattr(http, "base_url", url)
        return http

    def keep(client: object, http: object) -> None:
        vars(client)["_client"] = http
        get(client)

    patch.setattr(base, "_client", property(get, keep), raising=False)


def restore_variables(url: str, patch: pytest.MonkeyPatch) -> None:
    """A suite's own fixture may have emptied the environment, and clients would then try a real server."""
    for name, value in _variables(url).items():
        if name not in os.environ:
            patch.setenv(name, value)
