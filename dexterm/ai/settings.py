"""ai.json: which engine answers, and how far a local model is trusted. Only the user changes it."""

from ipaddress import ip_address
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from dexterm.core.strategy import Closed
from dexterm.documents import check, load_or_default
from dexterm.home import folder, home, write_private

EngineName = Literal["auto", "claude", "codex", "ollama"]
Profile = Literal["observe", "propose", "paper", "full"]
Surface = Literal["analyst", "autotrade", "agent"]
PROFILES: tuple[Profile, ...] = get_args(Profile)
SURFACES: tuple[Surface, ...] = get_args(Surface)
MODEL_NAME = r"^\w[\w./:@+-]{0,199}$"
ModelName = Annotated[str, Field(pattern=MODEL_NAME)]
OLLAMA_PORT = 11434


def _server_url(text: str) -> str:
    """As Ollama reads OLLAMA_HOST: a bare host means its own port, and a scheme means the scheme's."""
    bare = "://" not in text
    parts = urlsplit(f"http://{text}" if bare else text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
        raise ValueError("give a server such as http://127.0.0.1:11434, with no password or query")
    port = f":{OLLAMA_PORT}" if parts.port is None and bare else ""
    return f"{parts.scheme}://{parts.netloc}{port}{parts.path.rstrip('/')}"


class Confirmed(Closed):
    """The model for which the user typed ENABLE FULL."""

    model: ModelName
    digest: Annotated[str, Field(min_length=1)]


class AiSettings(Closed):
    engine: EngineName = "auto"
    surfaces: dict[Surface, EngineName] = Field(default_factory=dict)  # each outranks `engine`
    model: ModelName | None = None  # the local one
    host: Annotated[str, Field(pattern=r"^[!-~]+$"), AfterValidator(_server_url)] = "http://127.0.0.1:11434"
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


def host_notice(url: str) -> str | None:
    """What the user must be told wherever a host on another machine answers. No name is looked up."""
    parts = urlsplit(url)
    try:
        address = ip_address(parts.hostname or "")
        here = address.is_loopback or address.is_unspecified
    except ValueError:
        here = parts.hostname == "localhost"
    if here:
        return None
    bare = ", unencrypted" if parts.scheme == "http" else ""
    return f"Ollama is on another machine ({parts.netloc}): prompts cross the network{bare}."
