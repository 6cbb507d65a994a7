"""A minimal MCP client, for a server on a pipe or inside the Agent SDK's own process."""

import json
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress

from .host import ControlError, Host, Interrupted
from .link import Json, Lines, Wait, wait_quietly


class ServerError(Exception):
    pass


class Server(ABC):
    def __init__(self, name: str, config: Json) -> None:
        self.name = name
        self.config = config
        self.tools: dict[str, Json] = {}
        self.connected = False
        self._next_id = 0

    def _connect(self) -> None:
        client = {"name": "dexterm-fakes", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})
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
        try:
            answer = self._exchange(
                {"jsonrpc": "2.0", "id": self._next_id, "method": method, "params": params}
            )
        except Interrupted:
            cancelled = {"requestId": self._next_id}
            self._send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancelled})
            raise
        if error := answer.get("error"):
            raise ServerError(f"MCP error {error['code']}: {error['message']}")
        return dict(answer["result"])

    @abstractmethod
    def _send(self, message: Json) -> None: ...

    @abstractmethod
    def _exchange(self, message: Json) -> Json: ...


class PipedServer(Server):
    """A process of its own. It ends with the shim's, when its standard input closes."""

    def __init__(self, name: str, config: Json, env: dict[str, str], wait: Wait) -> None:
        super().__init__(name, config)
        self._wait: Wait = wait_quietly
        with suppress(OSError, ServerError):
            self._process = subprocess.Popen(
                [config.get("command", ""), *config.get("args", [])],
                env=env | config.get("env", {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert self._process.stdout
            self._output = Lines(self._process.stdout.fileno())
            self._connect()
        # Only a call can be interrupted, and not the connection.
        self._wait = wait

    def _exchange(self, message: Json) -> Json:
        self._send(message)
        while line := self._output.read(self._wait):
            with suppress(ValueError):
                answer: Json = json.loads(line)
                if answer.get("id") == message["id"] and "method" not in answer:
                    return answer
        raise ServerError("Connection closed")

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()


class HostedServer(Server):
    """Its messages travel inside control requests."""

    def __init__(self, name: str, config: Json, host: Host) -> None:
        super().__init__(name, config)
        self._host = host
        with suppress(ServerError):
            self._connect()

    def _exchange(self, message: Json) -> Json:
        try:
            answer = self._host.ask(
                "mcp_message", patient=not self.connected, server_name=self.name, message=message
            )
        except ControlError as error:
            raise ServerError(error) from None
        return dict(answer["mcp_response"])

    def _send(self, message: Json) -> None:
        self._host.tell("mcp_message", server_name=self.name, message=message)


class Servers:
    """Every configured server, and their tools under the names that the model sees."""

    def __init__(self, configs: Json, env: dict[str, str], host: Host | None = None) -> None:
        self.all: list[Server] = [
            HostedServer(name, config, host)
            if host and config.get("type") == "sdk"
            else PipedServer(name, config, env, host.wait if host else wait_quietly)
            for name, config in configs.items()
        ]
        self.tools = {
            f"mcp__{server.name}__{tool}": (server, tool) for server in self.all for tool in server.tools
        }

    def full_name(self, name: str) -> str:
        return next((full for full, (_, tool) in self.tools.items() if tool == name), name)
