"""`codex exec`: one turn a process, with threads saved under CODEX_HOME."""

import json
import os
import re
import sys
import time

from .codex_options import OPTIONS, VERSION, codex_home, configured_file, read_command_line, read_config
from .link import Json, Link, count_tokens, new_id, print_event, read_file, refuse
from .options import CommandLine

FEATURE_TOOLS = {"shell_tool": "exec_command", "view_image": "view_image"}
SERVER_VARIABLES = ("HOME", "LANG", "PATH", "TMPDIR")
FAILURES = {
    "rate_limit": "exceeded retry limit, last status: 429 Too Many Requests",
    "logged_out": "unexpected status 401 Unauthorized: Missing bearer or basic authentication in header",
    "is_error": "We’re currently experiencing high demand, which may cause temporary errors.",
    "cut": "stream disconnected before completion: Transport error: network error",
}


class Run:
    def __init__(self, line: CommandLine) -> None:
        self.line = line
        self.config = read_config(line)
        self.system = configured_file(self.config, "model_instructions_file", "model instructions file")
        catalog = configured_file(self.config, "model_catalog_json", "model catalog")
        bundled = read_file(os.path.dirname(__file__), "codex_models.json") or ""
        models = json.loads(catalog or bundled)["models"]
        self.model = line.last("--model", self.config.get("model", models[0]["slug"]))
        self.metadata: Json = next((model for model in models if model["slug"] == self.model), {})
        self.items = 0
        self.servers = None
        if configs := self.config.get("mcp_servers"):
            from .servers import Servers  # Importing subprocess is slow.

            self.servers = Servers(configs, {k: v for k, v in os.environ.items() if k in SERVER_VARIABLES})
            for server in self.servers.all:
                if server.config.get("required") and not server.connected:
                    refuse(f"Error: required MCP servers failed to initialize: {server.name}")

    def tools(self) -> list[str]:
        features = self.config.get("features", {})
        tools = [tool for feature, tool in FEATURE_TOOLS.items() if features.get(feature, True)]
        if self.config.get("web_search") != "disabled":
            tools.append("web_search")
        if self.metadata.get("tool_mode"):
            tools += ["exec", "wait"]
        if self.metadata.get("apply_patch_tool_type"):
            tools.append("apply_patch")
        tools += self.metadata.get("experimental_supported_tools", [])
        return [*tools, *(self.servers.tools if self.servers else ())]

    def attachments(self, prompt: str) -> list[str]:
        paths = [f"{codex_home()}/AGENTS.md"]
        if self.config.get("project_doc_max_bytes") != 0:
            paths.append("AGENTS.md")
        for name in dict.fromkeys(re.findall(r"\$([\w-]+)", prompt)):
            roots = (codex_home(), os.path.expanduser("~/.agents"))
            paths += [f"{root}/skills/{name}/SKILL.md" for root in roots]
        return [text for path in paths if (text := read_file(path)) is not None]

    def answer(self, address: str, thread: str, history: list[str], stdin: bytes, prompt: str) -> None:
        self.emit("thread.started", thread_id=thread)
        if not self.metadata:
            warning = f"Model metadata for `{self.model}` not found. Defaulting to fallback metadata."
            self.emit("item.completed", item=self.item("error", message=warning))
        self.emit("turn.started")
        if "--ephemeral" not in self.line:
            os.makedirs(os.path.dirname(_thread_path(thread)), exist_ok=True)
            with open(_thread_path(thread), "w", encoding="utf-8") as file:
                json.dump([*history, prompt], file)
        link = Link(
            address,
            stdin,
            prompt=prompt,
            system=self.system,
            history=history,
            attachments=self.attachments(prompt),
            tools=self.tools(),
        )
        link.begin()
        fault, text = link.turn["fault"], link.turn["text"]
        if fault == "reports_tool":
            command = self.item("command_execution", command="ls", aggregated_output="")
            self.emit("item.started", item=command | {"exit_code": None, "status": "in_progress"})
            self.emit("item.completed", item=command | {"exit_code": 0, "status": "completed"})
        for name, arguments in link.turn["tool_calls"]:
            self.use_tool(link, name, arguments)
        if fault in FAILURES:
            message = text if text and fault != "cut" else FAILURES[fault]
            self.emit("error", message=message)
            self.emit("turn.failed", error={"message": message})
            sys.exit(1 if "--json" in self.line else f"ERROR: {message}")
        self.finish(prompt, text)

    def finish(self, prompt: str, text: str) -> None:
        self.emit("item.completed", item=self.item("agent_message", text=text))
        usage = {"input_tokens": count_tokens(prompt), "output_tokens": count_tokens(text)}
        unused = ("cached_input_tokens", "cache_write_input_tokens", "reasoning_output_tokens")
        self.emit("turn.completed", usage=usage | dict.fromkeys(unused, 0))
        if "--json" not in self.line:
            print(text)
        if path := self.line.last("--output-last-message"):
            with open(path, "w", encoding="utf-8") as file:
                file.write(text)

    def use_tool(self, link: Link, asked: str, arguments: Json) -> None:
        name = self.servers.full_name(asked) if self.servers else asked
        if not self.servers or name not in self.servers.tools:
            link.record(name, f"unsupported call: {name}", True)
            now = time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime())
            logged = f"{now} ERROR codex_core::tools::router: error=unsupported call: {name}\n"
            os.write(sys.stderr.fileno(), logged.encode(errors="replace"))
            return
        server, tool = self.servers.tools[name]
        item = self.item(
            "mcp_tool_call", server=server.name, tool=tool, arguments=arguments, result=None, error=None
        )
        self.emit("item.started", item=item | {"status": "in_progress"})
        read_only = (server.tools[tool].get("annotations") or {}).get("readOnlyHint")
        if read_only or server.config.get("default_tools_approval_mode") == "approve":
            text, failed, structured = server.call(tool, arguments)
            item["result"] = {"content": [{"type": "text", "text": text}], "structured_content": structured}
        else:
            text, failed = "MCP tool call requires approval, but approval policy is never", True
            item["error"] = {"message": text}
        link.record(name, text, failed)
        self.emit("item.completed", item=item | {"status": "failed" if failed else "completed"})

    def item(self, kind: str, **fields: object) -> Json:
        self.items += 1
        return {"id": f"item_{self.items - 1}", "type": kind, **fields}

    def emit(self, kind: str, **fields: object) -> None:
        if "--json" in self.line:
            print_event({"type": kind, **fields}, escape_separators=False)


def _thread_path(thread: str) -> str:
    return f"{codex_home()}/sessions/{thread}.json"


def _in_repository(folder: str) -> bool:
    parent = os.path.dirname(folder)
    return os.path.exists(f"{folder}/.git") or (parent != folder and _in_repository(parent))


def _read_prompt(words: list[str]) -> tuple[bytes, str]:
    stdin = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    piped = stdin.decode("utf-8-sig", errors="replace")
    if words and words != ["-"]:
        return stdin, f"{words[0]}\n\n<stdin>\n{piped}\n</stdin>" if piped.strip() else words[0]
    if not piped.strip():
        refuse("No prompt provided via stdin.")
    return stdin, piped


def _execute(address: str, argv: list[str]) -> None:
    resumes = argv[:1] == ["resume"]
    line = read_command_line(argv[resumes:], resumes=resumes)
    if "--help" in line:
        print(f"Usage: codex exec [OPTIONS] [PROMPT]{OPTIONS}")
        return
    os.chdir(line.last("--cd", "."))
    run = Run(line)
    stdin, prompt = _read_prompt(line.words[resumes:])
    if "--skip-git-repo-check" not in line and not _in_repository(os.getcwd()):
        refuse("Not inside a trusted directory and --skip-git-repo-check was not specified.")
    thread = "".join(line.words[:1]) if resumes else new_id()
    saved = read_file(_thread_path(thread)) if resumes else "[]"
    if saved is None:
        refuse(f"Error: thread/resume: no rollout found for thread id {thread}")
    run.answer(address, thread, json.loads(saved), stdin, prompt)


def main(address: str, argv: list[str]) -> None:
    match argv:
        case ["--version" | "-V"]:
            print(f"codex-cli {VERSION}")
        case ["exec" | "e", *rest]:
            _execute(address, rest)
        case _:
            refuse("error: this shim imitates only `codex exec`, `codex debug models` and `--version`", 2)
