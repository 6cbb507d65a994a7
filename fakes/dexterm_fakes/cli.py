"""`dexterm-fakes`: each command serves one fake, prints its URL first, and runs until interrupted."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Group, Parameter, validators

app = App(
    name="dexterm-fakes",
    help="Fake servers for tests. Each prints its URL as the first line, and runs until interrupted.",
    default_parameter=Parameter(negative=()),
    version_flags=(),
)
app.command("dexterm_fakes.market.command:serve", name="market", help="Serve a fake market.")

Port = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
_SOURCE = Parameter(group=Group("Replies (choose one)", validator=validators.LimitedChoice(max=1)))
ReadyMade = Literal["obedient", "greedy", "repeater", "inventor", "talker", "skipper"]


@app.command
def ollama(
    *,
    port: Port = 0,
    script: Annotated[Path | None, _SOURCE] = None,
    tape: Annotated[Path | None, _SOURCE] = None,
    recording: Annotated[Path | None, _SOURCE] = None,
    ready_made: Annotated[ReadyMade | None, _SOURCE] = None,
    model: tuple[str, ...] = (),
    imitate: Literal["0.24", "0.33"] = "0.24",
    window: Count = 4096,
    slots: Count = 1,
    cloud: bool = False,
    timing: bool = False,
    fault_rate: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1))] = 0,
    seed: int = 0,
) -> None:
    """Serve a fake Ollama. On stopping, exit 1 if a request was unexpected or a reply unplayed.

    Parameters
    ----------
    port
        0 takes a free port.
    script
        A JSON list of replies.
    tape
        A dexterm tape, whose replies answer its cards.
    recording
        Exchanges saved by the record command.
    ready_made
        A model with one bad habit.
    model
        Also hold a model of this name. May be repeated.
    imitate
        The version of Ollama.
    window
        The context window when a request names none.
    slots
        Requests that a model serves at once.
    cloud
        Answer for cloud models, which are otherwise refused.
    timing
        Take as long as the cost model, the tape or the recording says.
    fault_rate
        The share of replies that get a fault.
    seed
        Chooses the faults.
    """
    from dexterm_fakes import READY_MADE, Costs, FakeOllama, Model
    from dexterm_fakes.serving import announce_and_wait

    costs = Costs(wait=timing and not tape)
    fake = FakeOllama(version=imitate, window=window, slots=slots, costs=costs, cloud=cloud, port=port)
    fake.add(*map(Model, model))
    fake.inject_faults(fault_rate, seed=seed)
    if script:
        fake.load_script(script)
    if tape:
        fake.load_tape(tape, timing=timing)
    if recording:
        fake.load_recording(recording, timing=timing)
    if ready_made:
        fake.respond_with(READY_MADE[ready_made])
    with fake:
        announce_and_wait(fake.url)


@app.command
def record(*, upstream: str, out: Path = Path("recording.jsonl"), port: Port = 0) -> None:
    """Forward to a real server and save each exchange, for `ollama --recording` to serve again.

    Parameters
    ----------
    upstream
        The real server's URL.
    out
        The file to append to. It holds prompts and replies, and no credentials.
    port
        0 takes a free port.
    """
    from dexterm_fakes import Recorder
    from dexterm_fakes.serving import announce_and_wait

    with Recorder(upstream, out, port) as proxy:
        announce_and_wait(proxy.url)


def main() -> None:
    try:
        app(sys.argv[1:], exit_on_error=False)
    except CycloptsError:
        sys.exit(2)
    except (ValueError, OSError, AssertionError) as error:
        sys.exit(f"✗ {error}")
