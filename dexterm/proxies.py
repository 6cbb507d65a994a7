"""Keeping another program's requests to a local model away from the user's proxy."""

from collections.abc import Mapping
from urllib.parse import urlsplit


def bypassing_proxies(url: str, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that add this server to the hosts which `env` already reaches directly."""
    exempt = env.get("no_proxy") or env.get("NO_PROXY")
    # A star means every host only when it stands alone.
    hosts = "*" if exempt == "*" else ",".join(filter(None, [urlsplit(url).hostname, exempt]))
    return dict.fromkeys(("NO_PROXY", "no_proxy"), hosts)
