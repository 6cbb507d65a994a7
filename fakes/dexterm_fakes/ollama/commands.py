"""The commands of `dexterm-fakes` that have to do with Ollama. Each imports its server only when it runs."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from dexterm_fakes import options

READY_MADE_NAMES = ["obedient", "greedy", "repeater", "inventor", "talker", "skipper"]
COUNT = click.IntRange(min=1)


@click.command
@options.port
@click.option("--script", type=options.FILE, help="A JSON list of replies.")
@click.option("--tape", type=options.FILE, help="A dexterm tape, whose replies answer its cards.")
@click.option("--recording", type=options.FILE, help="A cassette to play.")
@click.option("--ready-made", type=click.Choice(READY_MADE_NAMES), help="A model with one bad habit.")
@click.option("--model", multiple=True, help="Also hold a model of this name. May be repeated.")
@click.option("--any-model", is_flag=True, help="Hold every model that is asked for.")
@click.option("--imitate", type=click.Choice(["0.24", "0.33"]), default="0.24", help="The version of Ollama.")
@click.option("--window", type=COUNT, default=4096, help="The context window when a request names none.")
@click.option("--slots", type=COUNT, default=1, help="Requests that a model serves at once.")
@click.option("--cloud", is_flag=True, help="Answer for cloud models, which are otherwise refused.")
@click.option("--timing", is_flag=True, help="Take as long as the cost model, tape or cassette says.")
@click.option("--fault-rate", type=click.FloatRange(0, 1), default=0, help="The share of replies to spoil.")
@click.option("--seed", default=0, help="Chooses the faults.")
def ollama(
    *,
    port: int,
    script: Path | None,
    tape: Path | None,
    recording: Path | None,
    ready_made: str | None,
    model: tuple[str, ...],
    any_model: bool,
    imitate: str,
    window: int,
    slots: int,
    cloud: bool,
    timing: bool,
    fault_rate: float,
    seed: int,
) -> None:
    """Serve a fake Ollama.

    On stopping, it exits 1 if a request was unexpected, or a reply was swallowed or never played.
    """
    if sum(map(bool, (script, tape, recording, ready_made))) > 1:
        raise click.UsageError("Give only one of --script, --tape, --recording and --ready-made.")
    from dexterm_fakes import READY_MADE, Costs, FakeOllama, Model
    from dexterm_fakes.serving import announce_and_wait

    costs = Costs(wait=timing and not tape)
    fake = FakeOllama(
        any_model=any_model, version=imitate, window=window, slots=slots, costs=costs, cloud=cloud, port=port
    )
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


@click.command
@click.option("--upstream", required=True, metavar="URL", help="The real server.")
@click.option("--out", type=options.FILE, default="recording.jsonl", help="The cassette to write.")
@click.option("--append", is_flag=True, help="Add to the cassette instead of replacing it.")
@click.option("--secret", multiple=True, metavar="REGEX", help="More text to star out. May be repeated.")
@options.port
def record(*, upstream: str, out: Path, append: bool, secret: tuple[str, ...], port: int) -> None:
    """Record a real server.

    It forwards each request and saves the exchange, for `ollama --recording` to serve again.
    """
    from dexterm_fakes import Recorder
    from dexterm_fakes.ollama.matching import compiled
    from dexterm_fakes.serving import announce_and_wait

    with Recorder(upstream, out, port, append=append, secrets=compiled(secret)) as proxy:
        announce_and_wait(proxy.url)


@click.group
def cassette() -> None:
    """Show a cassette, or compare two."""


@cassette.command
@click.argument("file", type=options.FILE)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, for programs.")
def show(*, file: Path, as_json: bool) -> None:
    """Print each request, with what the model said and how long it took."""
    from dexterm_fakes.ollama.recording import read_exchanges
    from dexterm_fakes.ollama.summary import shown, summarise

    exchanges = read_exchanges(file)
    if as_json:
        click.echo(json.dumps([asdict(summarise(each)) for each in exchanges], indent=2))
    else:
        click.echo("\n".join(shown(exchanges)) or "The cassette is empty.")


@cassette.command
@click.argument("old", type=options.FILE)
@click.argument("new", type=options.FILE)
@click.option("--ignore", multiple=True, metavar="REGEX", help="Text in requests to leave out.")
@click.option("--ignore-field", multiple=True, metavar="PATH", help="A field to leave out: options.seed.")
@click.option("--ignore-timestamps", is_flag=True, help="Leave out dates and times in requests.")
def diff(
    *, old: Path, new: Path, ignore: tuple[str, ...], ignore_field: tuple[str, ...], ignore_timestamps: bool
) -> None:
    """Compare the requests and what the model said. Exit 1 if they differ."""
    from dexterm_fakes.ollama.matching import Matching
    from dexterm_fakes.ollama.recording import read_exchanges
    from dexterm_fakes.ollama.summary import differences

    matching = Matching(ignore, ignore_field, ignore_timestamps)
    lines = differences(read_exchanges(old), read_exchanges(new), (str(old), str(new)), matching)
    click.echo("\n".join(lines) or "The cassettes hold the same requests and the same answers.")
    sys.exit(1 if lines else 0)
