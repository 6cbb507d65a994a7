"""ai.json: which engine answers, and how far a local model is trusted. Only the user changes it."""

import re
from ipaddress import ip_address
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from dexterm.core.strategy import Closed
from dexterm.home import folder, home, write_private
from dexterm.home.documents import check, load_or_default
from dexterm.home.engine_table import EngineSetting

Profile = Literal["observe", "propose", "paper", "full"]
Surface = Literal["analyst", "autotrade", "agent"]
PROFILES: tuple[Profile, ...] = get_args(Profile)
SURFACES: tuple[Surface, ...] = get_args(Surface)
MODEL_NAME = r"^[\w/][\w./:@+-]{0,199}$"  # llama.cpp and vLLM may name a model by its path
OLLAMA_PORT = 11434
_SERVER = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<host>\[[0-9a-f:.]+\]|(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)"
    r"(?::(?P<port>\d{1,5}))?(?P<path>/[\w./~%-]*)?",
    re.ASCII | re.IGNORECASE,
)


def _model_name(text: str) -> str:
    if not re.fullmatch(MODEL_NAME, text):
        raise ValueError("give a name as its server lists it, such as qwen3:8b")
    return text


def full_name(name: str) -> str:
    """One spelling for all the names by which Ollama knows a model: `Qwen3` is `qwen3:latest`."""
    name = name.lower().removesuffix(":local").removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _is_host(host: str) -> bool:
    try:
        if re.fullmatch(r"[\d.]+|\[.*", host):
            ip_address(host.strip("[]"))
        else:
            host.encode().decode("idna")
    except ValueError:
        return False
    return True


def _server_url(text: str) -> str:
    """As Ollama reads OLLAMA_HOST: a bare host means its own port, and a scheme means the scheme's."""
    parts = _SERVER.fullmatch(text.strip())
    if not (parts and _is_host(parts["host"].lower()) and 0 < int(parts["port"] or 1) < 2**16):
        raise ValueError("give a server such as http://127.0.0.1:11434, with no password or query")
    scheme, host, port, path = parts.groups("")
    port = f":{port or OLLAMA_PORT}" if port or not scheme else ""
    return f"{scheme.lower() or 'http'}://{host}{port}{path.rstrip('/')}"


ModelName = Annotated[str, AfterValidator(_model_name)]


class Confirmed(Closed):
    """The model for which the user typed ENABLE FULL."""

    model: ModelName
    digest: Annotated[str, Field(min_length=1)]


class AiSettings(Closed):
    engine: EngineSetting = "auto"
    surfaces: dict[Surface, EngineSetting] = Field(default_factory=dict)  # each outranks `engine`
    model: ModelName | None = None  # the local one
    host: Annotated[str, AfterValidator(_server_url)] = "http://127.0.0.1:11434"
    ctx: Annotated[int, Field(ge=2_048, le=2**21)] | None = None
    restrictions: Profile = "propose"
    full_for: Confirmed | None = None


def load_settings() -> AiSettings:
    return load_or_default(AiSettings, home() / "ai.json")


def change_settings(**changes: Any) -> AiSettings:
    old = load_settings()
    values = old.model_dump() | changes
    if values["restrictions"] != "full" or (old.restrictions != "full" and "full_for" not in changes):
        values["full_for"] = None
    settings = check(AiSettings, values, "The setting")
    write_private(folder() / "ai.json", settings.model_dump_json(indent=2) + "\n")
    return settings


def is_here(url: str) -> bool:
    """Whether it names this machine. No name is looked up."""
    host = None
    try:
        address = ip_address(host := urlsplit(url).hostname or "")
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def host_notice(url: str) -> str | None:
    """What the user must be told wherever a host on another machine answers."""
    if is_here(url):
        return None
    parts = urlsplit(url)
    bare = ", unencrypted" if parts.scheme == "http" else ""
    return f"The model's server is on another machine ({parts.netloc}): prompts cross the network{bare}."
