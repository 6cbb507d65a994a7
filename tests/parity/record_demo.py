"""Record the demo's tape again, from a real model on a simulated market:

python -m tests.parity.record_demo http://127.0.0.1:11434 smollm3:3b
"""

import asyncio
import sys

import msgspec

from dexterm.cli.demo import TAPE
from dexterm.core.events import MarketEvent
from dexterm.core.prompts import Cards
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps
from dexterm.home.strategies import load_strategy
from dexterm.runner.backtest import backtest
from dexterm.tape.format import decoder, run_header
from dexterm.tape.write import write_tape
from dexterm_fakes.market import simulate
from tests.engines.sessions import ollama_session

# Picked for showing a hostile name, a refusal, a win and a loss within a few asks.
SEED = 110
FATES = {"dud": 0.2, "pump": 0.5, "rug": 0.3}
# The strategy suggests four times the trade cap, so that the model's ask has to be cut.
CHANGES = {"name": "demo", "size_pct": 20, "questions": load_strategy("narrative").questions}
STRATEGY = load_strategy("scalp").model_copy(update=CHANGES)


def market(seed=SEED):
    lines = simulate(seed, duration_s=200, launches_per_min=2.5, fates=FATES, hostile_share=0.3)
    return [decoder(MarketEvent).decode(msgspec.json.encode(line)) for line in lines]


async def record(url, model):
    about = f"A simulated market, with replies recorded from a real model ({model} on Ollama)."
    header, lines = run_header(Rules(STRATEGY, RunnerCaps()), "ollama", model, about=about), []
    async with ollama_session(Cards(STRATEGY).briefing(), model, url) as session:
        await session.warm()
        await backtest(header.core(), market(), session, lines.extend)
    write_tape(TAPE, header, lines, replace=True)
    TAPE.chmod(0o644)


if __name__ == "__main__":
    asyncio.run(record(*sys.argv[1:]))
