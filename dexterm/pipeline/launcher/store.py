"""Where the user's pulled models are."""

import os
from pathlib import Path

from dexterm.home.ai import full_name

# The stores of the Linux service: Ollama's own installer, distributions' packages, and the snap.
SERVICE_STORES = (
    Path("/usr/share/ollama/.ollama/models"),
    Path("/var/lib/ollama/.ollama/models"),
    Path("/var/lib/ollama"),
    Path("/var/snap/ollama/common/models"),
)


def _stores() -> list[Path]:
    named = [Path(place).expanduser().absolute()] if (place := os.environ.get("OLLAMA_MODELS")) else []
    return [*named, Path.home() / ".ollama/models", *SERVICE_STORES]


def _holds(store: Path, model: str) -> bool:
    """A manifest is manifests/REGISTRY/NAMESPACE/MODEL/TAG, and Ollama ignores case."""
    for folder, _, tags in os.walk(manifests := store / "manifests"):
        if any(full_name(f"{Path(folder).relative_to(manifests)}:{tag}") == full_name(model) for tag in tags):
            return True
    return False


def store_for(model: str) -> Path:
    """The first store that holds the model. Failing that, the one that Ollama itself would use."""
    stores = _stores()
    return next((store for store in stores if _holds(store, model)), stores[0])


def closed_stores() -> list[Path]:
    """Stores that may hold models, but that this user cannot read."""
    closed = []
    for store in _stores():
        try:
            next((store / "manifests").iterdir(), None)
        except PermissionError:
            closed.append(store)
        except OSError:
            continue
    return closed
