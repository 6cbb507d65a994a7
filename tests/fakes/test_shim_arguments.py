"""Command lines that the real programs refuse. tests/live/test_shims.py runs the same table against them."""

import shlex
import subprocess

import pytest

from dexterm_fakes.shims import ClaudeShim, CodexShim

SHIMS = {"claude": ClaudeShim, "codex": CodexShim}
CODEX = "codex exec --skip-git-repo-check"
# A command, its exit status, and a line that it prints.
CASES = [
    ("claude --version", 0, "2.1.358 (Claude Code)"),
    ("claude -p --bogus", 1, "error: unknown option '--bogus'"),
    ("claude -p --model", 1, "error: option '--model <model>' argument missing"),
    (
        "claude -p --output-format x hi",
        1,
        "error: option '--output-format <format>' argument 'x' is invalid. "
        "Allowed choices are text, json, stream-json.",
    ),
    (
        "claude -p --output-format=stream-json hi",
        1,
        "Error: When using --print, --output-format=stream-json requires --verbose",
    ),
    (
        "claude -p --input-format stream-json",
        1,
        "Error: --input-format=stream-json requires output-format=stream-json.",
    ),
    (
        "claude -p --include-partial-messages hi",
        1,
        "Error: --include-partial-messages requires --print and --output-format=stream-json.",
    ),
    (
        "claude -p --tools '' 'a lost prompt'",
        1,
        '"a lost prompt" was read as a value of --tools, not as a prompt · '
        "put a prompt before --tools, or after -- on its own",
    ),
    (
        "claude -p",
        1,
        "Error: Input must be provided either through stdin or as a prompt argument when using --print",
    ),
    ("claude -p --system-prompt-file /nope hi", 1, "Error: System prompt file not found: /nope"),
    ("claude -p --mcp-config /nope -- hi", 1, "MCP config file not found: /nope"),
    ("codex --version", 0, "codex-cli 0.177.4"),
    ("codex exec --bogus", 2, "error: unexpected argument '--bogus' found"),
    ("codex exec -m", 2, "error: a value is required for '--model <MODEL>' but none was supplied"),
    ("codex exec -m --json", 2, "error: a value is required for '--model <MODEL>' but none was supplied"),
    ("codex exec -s x", 2, "error: invalid value 'x' for '--sandbox <SANDBOX_MODE>'"),
    ("codex exec --json --json", 2, "error: the argument '--json' cannot be used multiple times"),
    ("codex exec resume -s read-only id hi", 2, "error: unexpected argument '-s' found"),
    ("codex exec -c foo hi", 1, "Error parsing -c overrides: Invalid override (missing '='): foo"),
    ("codex exec --disable nope hi", 1, "Error: Unknown feature flag: nope"),
    ("codex exec hi", 1, "Not inside a trusted directory and --skip-git-repo-check was not specified."),
    (f"{CODEX} -", 1, "No prompt provided via stdin."),
    (f"{CODEX} -c model_provider=x hi", 1, "Error: Model provider `x` not found"),
    (
        f"{CODEX} --output-schema /nope hi",
        1,
        "Failed to read output schema file /nope: No such file or directory (os error 2)",
    ),
    (
        f"{CODEX} -c model_instructions_file=/nope hi",
        1,
        "Error: failed to read model instructions file /nope: No such file or directory (os error 2)",
    ),
]
each_case = pytest.mark.parametrize(("command", "status", "line"), CASES, ids=[case[0] for case in CASES])


def outcome(program, command, folder):
    done = subprocess.run(
        [program, *shlex.split(command)[1:]], cwd=folder, input="", capture_output=True, text=True, timeout=60
    )
    return done.returncode, (done.stderr if done.returncode else done.stdout).splitlines()


@each_case
def test_a_command_line_is_judged_as_the_real_program_judges_it(command, status, line, tmp_path):
    with SHIMS[command.split()[0]]() as shim:
        code, lines = outcome(shim.path, command, tmp_path)
    assert (code, line in lines, shim.requests) == (status, True, []), lines
