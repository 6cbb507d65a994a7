"""The command line and configuration of Codex 0.177.4."""

import os
import tomllib

from .link import Json, read_file, refuse
from .options import CommandLine, Dialect, UsageError

VERSION = "0.177.4"
RESUME_OPTIONS = """
    -c,--config=<key=value> --enable=<FEATURE> --disable=<FEATURE> --strict-config -i,--image=<FILE>
    -m,--model=<MODEL> --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
    --skip-git-repo-check --ephemeral --ignore-user-config --ignore-rules --output-schema=<FILE> --json
    -o,--output-last-message=<FILE> -h,--help
"""
OPTIONS = f"""{RESUME_OPTIONS}
    --cloud --env=<ENV_ID> --remote=<ADDR> --remote-auth-token-env=<ENV_VAR> --oss
    --local-provider=<OSS_PROVIDER> -p,--profile=<CONFIG_PROFILE_V2> -s,--sandbox=<SANDBOX_MODE>
    --approve-for-me -C,--cd=<DIR> --worktree --add-dir=<DIR> --thread-source=<SOURCE>
    --cyber-access-program=<PROGRAM> --trust --color=<COLOR>
"""
REPEATABLE = ("--config", "--enable", "--disable", "--image", "--add-dir")
CHOICES = {"--sandbox": "read-only, workspace-write, danger-full-access", "--color": "always, never, auto"}
DIALECT = Dialect(
    unknown="error: unexpected argument '{}' found",
    missing="error: a value is required for '{}' but none was supplied",
    invalid="error: invalid value '{1}' for '{0}'\n  [possible values: {2}]",
    repeated="error: the argument '{}' cannot be used multiple times",
)
BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio")
NOT_FOUND = "No such file or directory (os error 2)"


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def read_command_line(argv: list[str], *, resumes: bool) -> CommandLine:
    try:
        line = CommandLine(argv, RESUME_OPTIONS if resumes else OPTIONS, CHOICES, DIALECT, REPEATABLE)
        if extra := line.words[1 + resumes :]:
            raise UsageError(DIALECT.unknown.format(extra[0]))
    except UsageError as error:
        refuse(f"{error}\n\nFor more information, try '--help'.", 2)
    features = (read_file(os.path.dirname(__file__), "codex_features.txt") or "").split()
    for feature in line.all("--enable") + line.all("--disable"):
        if feature not in features:
            refuse(f"Error: Unknown feature flag: {feature}")
    if (schema := line.last("--output-schema")) and read_file(schema) is None:
        refuse(f"Failed to read output schema file {schema}: {NOT_FOUND}")
    return line


def read_config(line: CommandLine) -> Json:
    saved = None if "--ignore-user-config" in line else read_file(codex_home(), "config.toml")
    config = tomllib.loads(saved or "")
    for override in line.all("--config") + [f"features.{name}=false" for name in line.all("--disable")]:
        key, equals, text = override.partition("=")
        if not equals:
            refuse(f"Error parsing -c overrides: Invalid override (missing '='): {override}")
        *parents, leaf = key.split(".")
        table = config
        for parent in parents:
            table = table.setdefault(parent, {})
        try:
            table[leaf] = tomllib.loads(f"value={text}")["value"]
        except tomllib.TOMLDecodeError:
            table[leaf] = text
    provider = config.get("model_provider", "openai")
    if provider not in (*BUILT_IN_PROVIDERS, *config.get("model_providers", ())):
        refuse(f"Error: Model provider `{provider}` not found")
    return config


def configured_file(config: Json, key: str, description: str) -> str | None:
    if key not in config:
        return None
    if (text := read_file(config[key])) is None:
        refuse(f"Error: failed to read {description} {config[key]}: {NOT_FOUND}")
    return text
