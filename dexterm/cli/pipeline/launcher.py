"""claude-ollama. Its arguments are read by hand, since all but the first belong to Claude Code."""

import asyncio
import re
import signal
import sys
from asyncio.subprocess import Process
from contextlib import suppress
from tempfile import TemporaryFile

from dexterm.cli.output.checks import say_checks
from dexterm.cli.output.screen import say, say_error
from dexterm.engines.children import child
from dexterm.engines.ollama_host import refuse_cloud
from dexterm.engines.programs import find_program
from dexterm.errors import DextermError, UsageError
from dexterm.home.ai import MODEL_NAME
from dexterm.measure.probe.quick import model_warning
from dexterm.pipeline.launcher.claude import ROOMY_WINDOW, LocalClaude, local_claude
from dexterm.pipeline.launcher.printing import JSON_FLAGS, prints_plain_answer, read_printout
from dexterm.pipeline.launcher.server import make_ready, private_server
from dexterm.pipeline.launcher.store import store_for

USAGE = """\
claude-ollama MODEL [ARGS…]    run Claude Code on a local Ollama model; ARGS go to `claude` as they are
claude-ollama --check MODEL    see whether the model can finish a small task with tools"""
_GRANT = "With -p nobody can be asked. Allow edits:  --permission-mode acceptEdits   (or --allowedTools TOOL)"
_ENDING = (signal.SIGTERM, signal.SIGHUP)
_TYPED = (signal.SIGINT, signal.SIGQUIT)


class _Signals:
    """Until Claude runs, any of these ends the launch. After that, Claude decides."""

    def __init__(self) -> None:
        self.claude: Process | None = None
        self.received = 0
        self._launch = asyncio.current_task()
        for number in (*_ENDING, *_TYPED):
            # Under nohup a hang-up is ignored, and must stay so.
            if signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, self._take, number)

    def _take(self, number: signal.Signals) -> None:
        if self.claude is None and self._launch and not self.received:
            self.received = number
            self._launch.cancel()
        elif self.claude and number in _ENDING:  # the terminal has already given Claude the typed ones
            with suppress(ProcessLookupError):
                self.claude.send_signal(number)


async def _launch(model: str, arguments: list[str], *, checking: bool) -> int:
    claude_program, ollama_program, signals = find_program("claude"), find_program("ollama"), _Signals()
    try:
        async with private_server(ollama_program, store_for(model)) as host:
            if sys.stderr.isatty():
                say(
                    f"Loading {model}. The first turn is slow; later ones reuse its cache.",
                    "dim",
                    stderr=True,
                )
            window = await make_ready(host, model)
            _warn(model, window)
            claude = local_claude(claude_program, host.url, model, window)
            if checking:
                return await _check(claude)
            status = await _converse(claude, arguments, signals)
            return status if status >= 0 else 128 - status
    except asyncio.CancelledError:
        return 128 + signals.received


async def _converse(claude: LocalClaude, arguments: list[str], signals: _Signals) -> int:
    reads_answer = prints_plain_answer(arguments)
    command = [*claude.command, *(JSON_FLAGS if reads_answer else ()), *arguments]
    with TemporaryFile() as answer:
        stdout = answer if reads_answer else None
        async with child(command, foreground=True, env=claude.environment, stdout=stdout) as signals.claude:
            status = await signals.claude.wait()
        answer.seek(0)
        printout = read_printout(answer.read())
    sys.stdout.buffer.write(printout.text)
    sys.stdout.flush()
    if printout.denials:
        denied = "".join(f"\n    {denial}" for denial in printout.denials)
        say(f"! Denied, and not done, whatever the answer says:{denied}\n  {_GRANT}", "yellow", stderr=True)
    return status


def _warn(model: str, window: int) -> None:
    small = f"{model} has a window of only {window:,} tokens, so only short conversations fit."
    for warning in filter(None, [model_warning(model), small if window < ROOMY_WINDOW else None]):
        say(f"! {warning}", "yellow", stderr=True)


async def _check(claude: LocalClaude) -> int:
    from dexterm.pipeline.launcher.check import run_check

    say_checks(checks := await run_check(claude))
    return int(not checks[-1].ok)


def _model(name: str) -> str:
    if not re.fullmatch(MODEL_NAME, name):
        raise UsageError(f'The model comes first, and "{name}" is not a model\'s name.', USAGE)
    refuse_cloud(name)
    return name


def run(arguments: list[str]) -> int:
    try:
        match arguments:
            case ["--help" | "-h", *_]:
                say(USAGE)
                return 0
            case ["--check", model] | [model, "--check"]:
                return asyncio.run(_launch(_model(model), [], checking=True))
            case [] | ["--check", *_]:
                raise UsageError("Name one model.", USAGE)
        return asyncio.run(_launch(_model(arguments[0]), arguments[1:], checking=False))
    except DextermError as error:
        failure = error
    except OSError as error:
        failure = DextermError(
            f"{error.filename or 'A program'}: {error.strerror}.", "Is it installed whole?"
        )
    say_error(failure)
    return failure.exit_code


def main() -> None:
    sys.exit(run(sys.argv[1:]))
