"""The table of commands. Each is imported only when it runs, so that starting stays quick."""

import gc
import io
import sys
import warnings
from functools import cache
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from dexterm.cli.options import MarketFiles, Since, Until
from dexterm.cli.output.screen import say, say_error
from dexterm.cli.output.streams import NOBODY_READS, output_failure, shield
from dexterm.errors import CutShortWarning, DextermError, UsageError, explained
from dexterm.home.engine_table import EngineSetting

GROUPS = {
    "autotrade": "Run a strategy on paper, and control the run.",
    "book": "The live paper book.",
    "tape": "Import, record, read and cut down tapes.",
    "ai": "Choose, restrict and question the AI.",
    "strategy": "List, write and check strategies.",
    "mandate": "What an agent may trade.",
    "telegram": "Follow a run, and approve its entries, from your own bot.",
    "pipeline": "Take a coding task through local and hosted steps.",
    "harness": "The models and coding tools that pipelines use.",
}

# The command's words, its function under dexterm.cli, and its line in the help.
COMMANDS = [
    ("demo", "demo:demo", "Replay the bundled tape through every engine, offline."),
    ("autotrade run", "autotrade.run:run", "Paper-trade a strategy on the live market or a recorded one."),
    ("autotrade status", "autotrade.control:status", "Show what the running runner is doing."),
    ("autotrade pause", "autotrade.control:pause", "Stop new entries; exits go on."),
    ("autotrade resume", "autotrade.control:resume", "Allow entries again."),
    ("autotrade stop", "autotrade.control:stop", "End the run, keeping its positions."),
    ("autotrade flatten", "autotrade.control:flatten", "Sell every position, and pause."),
    ("kill", "kill:kill", "Stop all entries and sessions at once, until released."),
    ("book show", "book:show", "Show cash, positions and today's caps."),
    ("book reset", "book:reset", "Start a fresh book, keeping the old one."),
    ("replay", "replay:replay", "Run a tape through the core again, and compare."),
    ("parity", "parity:parity", "Prove that every engine gives a tape's clamps, refusals and fills."),
    ("report", "report:report", "Show a run's equity, drawdown, trades and refusals."),
    ("sweep", "sweep:sweep", "Try many settings of a strategy, and test them on held-out coins."),
    ("eval", "evaluate:evaluate", "Measure whether a model helps a strategy."),
    ("tape import", "tape.importing:import_", "Turn files of trades into a tape."),
    ("tape record", "tape.record:record", "Save the live market alone, for later backtests."),
    ("tape show", "tape.show:show", "Print what happened on a tape."),
    ("tape verify", "tape.tools:verify", "Tell an intact tape from an edited or cut one."),
    ("tape diff", "tape.tools:diff", "Compare two runs."),
    ("tape shrink", "tape.tools:shrink", "Cut a long run down to a small one that still shows something."),
    ("tape bless", "tape.tools:bless", "Rewrite a tape's records after an intended change."),
    ("ai engine", "ai.settings:engine", "Show or choose the engine."),
    ("ai model", "ai.settings:model", "Show or choose the local model."),
    ("ai host", "ai.settings:host", "Show or set the address of the local model's server."),
    ("ai ctx", "ai.settings:ctx", "Show or set the local model's context, in tokens."),
    ("ai restrictions", "ai.settings:restrictions", "Show or set what a local model may do."),
    ("ai status", "ai.status:status", "Show each surface's engine, and check the local model."),
    ("ai probe", "ai.probe:probe", "Find out what the local model can really do."),
    ("ai ask", "ai.ask:ask", "Ask the analyst."),
    ("ai agent", "ai.ask:agent", "Set an agent to work on dexterm's tools."),
    ("doctor", "doctor:doctor", "Check the set-up, with a fix for each fault."),
    ("strategy list", "strategy:list_", "List the presets and your own strategies."),
    ("strategy show", "strategy:show", "Print a strategy with every default filled in."),
    ("strategy new", "strategy:new", "Start a strategy of your own."),
    ("strategy check", "strategy:check", "Check a strategy file."),
    ("strategy try", "tryout:try_", "See how a strategy's questions are answered for real coins."),
    ("strategy proposals", "strategy:proposals", "Review the edits that a model has proposed."),
    ("mandate draft", "mandate:draft", "Write a mandate, not yet armed."),
    ("mandate list", "mandate:list_", "List the mandates."),
    ("mandate arm", "mandate:arm", "Arm a mandate, at a terminal."),
    ("mandate revoke", "mandate:revoke", "Revoke the armed mandate."),
    ("mcp", "mcp:app", "Serve dexterm's tools over MCP, or install the server in a client."),
    ("telegram setup", "telegram:setup", "Give dexterm your bot's token."),
    ("telegram pair", "telegram:pair", "Pair your Telegram account."),
    ("telegram status", "telegram:status", "Show the bot and the paired account."),
    ("telegram revoke", "telegram:revoke", "Forget the bot and the account."),
    ("pipeline run", "pipeline.runs:run", "Take a task through a pipeline."),
    ("pipeline check", "pipeline.runs:check", "Check a pipeline without running it."),
    ("pipeline resume", "pipeline.runs:resume", "Go on with a run after a crash or an approval."),
    ("pipeline approve", "pipeline.runs:approve", "Approve the step that a run waits at."),
    ("pipeline reject", "pipeline.runs:reject", "Reject the step that a run waits at."),
    ("pipeline runs", "pipeline.stored:runs", "List the runs."),
    ("pipeline logs", "pipeline.stored:logs", "Print a run's logs."),
    ("pipeline diff", "pipeline.stored:diff", "Print what a run has changed."),
    ("pipeline clean", "pipeline.stored:clean", "Remove the worktrees of finished runs."),
    ("pipeline new", "pipeline.runs:new", "Write a working example."),
    ("harness add", "pipeline.harness:add", "Add a harness, or change one."),
    ("harness list", "pipeline.harness:list_", "List the harnesses."),
    ("harness models", "pipeline.harness:models", "List the models that a harness offers."),
    ("harness detect", "pipeline.harness:detect", "Find the coding tools that are installed."),
]


def _open_app(
    *,
    analyst_engine: EngineSetting | None = None,
    market: MarketFiles = (),
    since: Since = None,
    until: Until = None,
    spectate_thoughts: Path | None = None,
) -> None:
    """Open the terminal app.

    Parameters
    ----------
    analyst_engine
        The engine that answers questions in the app.
    spectate_thoughts
        Show the words of an agent that was started with --thoughts FILE.
    """
    from dexterm.tape.time_range import TimeRange
    from dexterm.tui import open_app

    open_app(market, analyst_engine, spectate_thoughts, TimeRange(since, until))


@cache
def build(first: str = "") -> App:
    """Given the first word of some commands, it holds only those, and so starts sooner."""
    chosen = [command for command in COMMANDS if command[0].split()[0] == first]
    app = App(
        name="dexterm",
        help="Paper-trade Solana memecoins. A model can only ask, and every run is a tape.\n\n"
        "With no command, it opens the terminal app: offline, if --market is given.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    app.default(_open_app)
    if not chosen:
        app.register_install_completion_command(add_to_startup=False)
    for words, function, summary in chosen or COMMANDS:
        group, _, name = words.rpartition(" ")
        if group and group not in app:
            app.command(App(name=group, help=GROUPS[group]))
        (app[group] if group else app).command(f"dexterm.cli.{function}", name=name, help=summary)
    return app


def _plainly(error: CycloptsError) -> str:
    if isinstance(error, UnusedCliTokensError) and error.unused_tokens:
        return f'"{error.unused_tokens[0]}" is not a command or an argument here.'
    return str(error)


def run(arguments: list[str]) -> int:
    """Run one command, and give its exit code. A command returns its own code, or None for 0."""
    try:
        with warnings.catch_warnings(action="always", category=CutShortWarning):
            warnings.showwarning = lambda message, *where, **more: say(f"! {message}", "yellow", stderr=True)
            return int(build(*arguments[:1])(arguments, exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        failure: DextermError = UsageError(
            _plainly(error), "See:  dexterm --help, or add --help to the command"
        )
    except (DextermError, OSError) as error:
        failure = explained(error)
    say_error(failure)
    return failure.exit_code


def _import_command(arguments: list[str]) -> None:
    """Imports are most of a short command's time."""
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # its optional CLI loads rich and click
    build(*arguments[:1]).parse_commands(arguments)
    gc.freeze()  # modules are never garbage


def main() -> None:
    _import_command(sys.argv[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = shield(sys.stdout, "replace")  # a terminal may lack the letters of a coin's name
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = shield(sys.stderr, "backslashreplace")
    code = run(sys.argv[1:])
    print(end="", flush=True)
    if (lost := output_failure()) and lost.errno not in NOBODY_READS:
        say_error(DextermError(f"The output was cut short: {lost.strerror}.", "Send it somewhere else."))
        code = code or 1
    gc.freeze()  # nothing is gained by walking the heap on the way out
    sys.exit(code)
