"""The command line of Claude Code 2.1.358."""

import json
import os

from .link import Json, read_file, refuse
from .options import CommandLine, Dialect, UsageError

VERSION = "2.1.358"
# The name of the empty settings folder that the fixtures give a real `claude`.
FIXTURE_FOLDER = "dexterm-fakes-claude"
OPTIONS = """
    --add-dir=<directories...> --agent=<agent> --agents=<json-or-file> --allow-account-switch
    --allow-dangerously-skip-permissions --allowedTools,--allowed-tools=<tools...>
    --append-system-prompt=<prompt> --append-system-prompt-file=<file> --autocompact=<auto|tokens>
    --ax-screen-reader --bg,--background --bare --betas=<betas...> --brief --chrome --cloud=[description]
    -c,--continue --dangerously-skip-permissions -d,--debug=[filter] --debug-file=<path> --desktop
    --disable-slash-commands --disallowedTools,--disallowed-tools=<tools...> --effort=<level>
    --environment=<environment_id> --exclude-dynamic-system-prompt-sections --fallback-model=<model>
    --file=<specs...> --fork-session --forward-subagent-text --from-pr=[value] -h,--help --ide
    --include-hook-events --include-partial-messages --input-format=<format> --json-schema=<schema>
    --max-budget-usd=<amount> --max-turns=<turns> --mcp-config=<configs...> --model=<model> -n,--name=<name>
    --no-chrome --no-session-persistence --output-format=<format> --permission-mode=<mode>
    --permission-prompts=<target> --plugin-dir=<path> --plugin-url=<url> -p,--print
    --prompt-suggestions=[value] --remote-control=[name] --remote-control-session-name-prefix=<prefix>
    --replay-user-messages --restricted -r,--resume=[value] --safe-mode --session-id=<uuid>
    --setting-sources=<sources> --settings=<file-or-json> --strict-mcp-config --system-prompt=<prompt>
    --system-prompt-file=<file> --system-prompt-snapshot=<on|off> --teleport=[session] --tmux
    --tools=<tools...> --verbose -v,--version -w,--worktree=[name]
"""
# The Agent SDK passes these, which --help leaves out.
HIDDEN_OPTIONS = """
    --await-initialize --max-thinking-tokens=<tokens> --permission-prompt-tool=<tool> --session-mirror
    --resume-drops-turn=<id> --resume-session-at=<id> --task-budget=<tokens> --thinking=<mode>
    --thinking-display=<display>
"""
CHOICES = {
    "--input-format": "text, stream-json",
    "--output-format": "text, json, stream-json",
    "--permission-mode": "acceptEdits, auto, bypassPermissions, manual, dontAsk, plan",
}
DIALECT = Dialect(
    unknown="error: unknown option '{}'",
    missing="error: option '{}' argument missing",
    invalid="error: option '{}' argument '{}' is invalid. Allowed choices are {}.",
    values_may_look_like_options=True,
    unlisted_choices=(("--permission-mode", "default"),),
)


def read_command_line(argv: list[str]) -> CommandLine:
    try:
        line = CommandLine(argv, OPTIONS + HIDDEN_OPTIONS, CHOICES, DIALECT)
    except UsageError as error:
        refuse(str(error))
    if swallowed := [value for value in line.all("--tools")[1:] if " " in value]:
        advice = "put a prompt before --tools, or after -- on its own"
        refuse(f'"{swallowed[0]}" was read as a value of --tools, not as a prompt · {advice}')
    streams = line.last("--output-format") == "stream-json"
    if line.last("--input-format") == "stream-json" and not streams:
        refuse("Error: --input-format=stream-json requires output-format=stream-json.")
    if "--include-partial-messages" in line and not streams:
        refuse("Error: --include-partial-messages requires --print and --output-format=stream-json.")
    if streams and "--verbose" not in line:
        refuse("Error: When using --print, --output-format=stream-json requires --verbose")
    return line


def listed(line: CommandLine, option: str) -> list[str]:
    return " ".join(line.all(option)).replace(",", " ").split()


def system_prompt(line: CommandLine) -> str | None:
    if path := line.last("--system-prompt-file"):
        if (text := read_file(path)) is None:
            refuse(f"Error: System prompt file not found: {os.path.abspath(path)}")
        return text
    return line.last("--system-prompt") if "--system-prompt" in line else None


def server_configs(line: CommandLine) -> Json:
    configs = {}
    for source in line.all("--mcp-config"):
        text = source if source.lstrip().startswith("{") else read_file(source)
        if text is None:
            refuse(f"Error: Invalid MCP configuration:\nMCP config file not found: {os.path.abspath(source)}")
        try:
            configs.update(json.loads(text)["mcpServers"])
        except (ValueError, KeyError):
            refuse("Error: Invalid MCP configuration:\nexpected a JSON object with mcpServers")
    return {} if "--safe-mode" in line else configs
