"""A minimal MCP client, over stdio."""

import json
import subprocess
from contextlib import suppress

from .link import Json


class ServerError(Exception):
    pass


class Server:
    """A running MCP server. It ends with the shim's process, when its standard input closes."""

    def __init__(self, name: str, config: Json, env: dict[str, str]) -> None:
        self.name = name
        self.config = config
        self.tools: dict[str, Json] = {}
        self.connected = False
        self._next_id = 0
        with suppress(OSError, ServerError):
            self._process = subprocess.Popen(
                [config.get("command", ""), *config.get("args", [])],
                env=env | config.get("env", {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            client = {"name": "dexterm-fakes", "version": "1"}
            self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            self._send(method="notifications/initialized")
            self.tools = {tool["name"]: tool for tool in self._request("tools/list")["tools"]}
            self.connected = True

    def call(self, tool: str, arguments: Json) -> tuple[str, bool, Json | None]:
        """The text that the model gets, whether it is an error, and any structured result."""
        try:
            result = self._request("tools/call", name=tool, arguments=arguments)
        except (OSError, ServerError) as error:
            return str(error), True, None
        # Both real programs prefer the structured result to the text beside it.
        if (structured := result.get("structuredContent")) is not None:
            text = json.dumps(structured, ensure_ascii=False, separators=(",", ":"))
        else:
            text = "\n".join(block["text"] for block in result["content"] if block["type"] == "text")
        return text, bool(result.get("isError")), structured

    def _request(self, method: str, **params: object) -> Json:
        self._next_id += 1
        self._send(id=self._next_id, method=method, params=params)
        assert self._process.stdout
        for line in self._process.stdout:
            with suppress(ValueError):
                message = json.loads(line)
                if message.get("id") == self._next_id and "method" not in message:
                    if error := message.get("error"):
                        raise ServerError(f"MCP error {error['code']}: {error['message']}")
                    return dict(message["result"])
        raise ServerError("Connection closed")

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()


class Servers:
    """Every configured server, and their tools under the names that the model sees."""

    def __init__(self, configs: Json, env: dict[str, str]) -> None:
        self.all = [Server(name, config, env) for name, config in configs.items()]
        self.tools = {
            f"mcp__{server.name}__{tool}": (server, tool) for server in self.all for tool in server.tools
        }

    def full_name(self, name: str) -> str:
        return next((full for full, (_, tool) in self.tools.items() if tool == name), name)
