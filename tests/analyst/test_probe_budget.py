"""The probe's tool round trip, which stands for the analyst's loop."""

from dexterm.engines.ollama import Ollama
from dexterm.home.ai import AiSettings
from dexterm.measure.probe.tools import round_trip


async def test_a_thinking_models_reply_cannot_outgrow_the_smallest_window(fake_ollama):
    async with Ollama(AiSettings(host=fake_ollama.url, ctx=2_048), "fake-thinking") as engine:
        await round_trip(engine)
    options = fake_ollama.requests[-1].json["options"]
    assert (options["num_ctx"], options["num_predict"]) == (2_048, 1_024)
