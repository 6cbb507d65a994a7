"""The probe's tool round trip, which stands for the analyst's loop."""

from dexterm.engines.ollama_host import OllamaHost
from dexterm.measure.probe.tools import round_trip


async def test_a_thinking_models_reply_cannot_outgrow_the_smallest_window(fake_ollama):
    async with OllamaHost(fake_ollama.url) as host:
        await round_trip(host, await host.model("fake-thinking"), 2_048)
    options = fake_ollama.requests[-1].json["options"]
    assert (options["num_ctx"], options["num_predict"]) == (2_048, 1_024)
